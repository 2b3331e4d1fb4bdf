/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-scope.h"

/* How much of the traffic to one host the proxy has to see. */
typedef struct
{
  gboolean ends_tls;
  gboolean wants_requests;
  gboolean must_match;  /* the names that the client gives have to be the host's */
  gboolean is_excluded; /* from tlsTerminate */
  gboolean has_rules;
  gboolean is_needed; /* by a filter */
  gboolean must_see;  /* what is not HTTP is refused */
} ProxySight;

ProxySight proxy_sight_get (ProxyScope *scope, const char *host, guint16 port);
SrtDecision *proxy_sight_deny_unseen (const ProxySight *self,
                                      ProxyScope *scope,
                                      const ProxyRoute *route,
                                      gboolean is_tls);
SrtDecision *proxy_sight_check_name (ProxyScope *scope, const ProxyRoute *route, const char *name);
SrtDecision *
proxy_sight_check_request (ProxyScope *scope, const ProxyRoute *route, HttpRequest *request);
