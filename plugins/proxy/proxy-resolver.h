/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

typedef struct _ProxyResolver ProxyResolver;

/* Gets the GInetAddresses, or an error, and owns neither. */
typedef void (*ProxyResolveFunc) (GPtrArray *addresses, const GError *error, gpointer user_data);

ProxyResolver *proxy_resolver_new (void);
void proxy_resolver_free (ProxyResolver *self);
void proxy_resolver_lookup (ProxyResolver *self,
                            const char *host,
                            ProxyResolveFunc callback,
                            gpointer user_data);
