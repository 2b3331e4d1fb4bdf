/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-request.h"
#include "proxy-stream.h"

typedef struct _ProxyTls ProxyTls;

/* A target that has passed every check. */
typedef struct
{
  const char *host;
  guint16 port;
  GPtrArray *addresses;  /* the only GInetAddresses that may be dialled */
  GUri *parent;          /* the proxy that @addresses belong to, or NULL if they are the host's */
  gboolean is_forwarded; /* the parent takes the request itself, and opens no tunnel */
  const char *key;       /* routes with equal keys may share connections */
  ProxyTls *tls;         /* if set, nothing is sent until the server is verified as @host */
} ProxyRoute;

/* Takes one request to its server and brings the response back. No method blocks or wakes the
 * owner. When there may be something new, the carrier wakes its owner, who may free it there and
 * then. */
typedef struct _ProxyCarrier ProxyCarrier;

struct _ProxyCarrier
{
  /* Returns the next head, interim or final. NULL with no error means "not yet". */
  HttpHead *(*read_head) (ProxyCarrier *self, GError **error);
  /* Appends some of the response's content, if there is any. */
  gboolean (*read_body) (ProxyCarrier *self, GByteArray *content, gboolean *done, GError **error);
  void (*free) (ProxyCarrier *self);
};

/* What the companion module exports. A pool keeps connections for later requests. */
typedef struct _ProxyPool ProxyPool;

typedef struct
{
  ProxyPool *(*new_pool) (void);
  void (*free_pool) (ProxyPool *pool);
  ProxyCarrier *(*send) (ProxyPool *pool,
                         const ProxyRoute *route,
                         const HttpHead *request,
                         ProxyWakeFunc wake,
                         gpointer user_data);
} ProxyCompanion;
