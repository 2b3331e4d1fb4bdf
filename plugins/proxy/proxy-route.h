/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-scope.h"

typedef struct _ProxyRouting ProxyRouting;

typedef enum
{
  PROXY_PURPOSE_HTTP,
  PROXY_PURPOSE_CONNECT,
  PROXY_PURPOSE_TCP,
} ProxyPurpose;

/* Gets exactly one of the three, and owns none. */
typedef void (*ProxyRouteFunc) (const ProxyRoute *route,
                                SrtDecision *denial,
                                const GError *error,
                                gpointer user_data);

ProxyRouting *proxy_routing_start (ProxyScope *scope,
                                   const char *host,
                                   guint16 port,
                                   ProxyPurpose purpose,
                                   ProxyRouteFunc callback,
                                   gpointer user_data);
void proxy_routing_abandon (ProxyRouting *self);

ProxyRoute *proxy_route_copy (const ProxyRoute *route);
void proxy_route_free (ProxyRoute *route);
