/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* Holds bytes in the kernel on their way from one socket to another. */
typedef struct _ProxyPipe ProxyPipe;

typedef struct
{
  GSList *idle;
  guint n_open;
} ProxyPipePool;

ProxyPipe *proxy_pipe_fill (ProxyPipePool *pool, GSocket *from, gboolean *failed);
gboolean proxy_pipe_drain (ProxyPipe **self, GSocket *to);
void proxy_pipe_free (ProxyPipe *self);
void proxy_pipe_pool_clear (ProxyPipePool *pool);
