/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-carrier.h"

#include <sandbox-runtime.h>

/* A ProxyTls is what one job needs to end TLS: its CA, its roots and its limits. */
gboolean proxy_tls_prepare (SrtJob *job, SrtPlugin *plugin, GError **error);
ProxyTls *proxy_tls_get (SrtJob *job);
void proxy_tls_stop (ProxyTls *self);

guint proxy_tls_get_timeout_ms (ProxyTls *self);
gboolean proxy_tls_check_room (ProxyTls *self, GError **error);
gboolean proxy_tls_await_roots (ProxyTls *self, ProxyWakeFunc wake, gpointer user_data);
void proxy_tls_forget_waiter (ProxyTls *self, gpointer user_data);

gboolean proxy_tls_accept (ProxyTls *self, ProxyStream *client, const char *host, GError **error);
gboolean proxy_tls_connect (ProxyTls *self,
                            ProxyStream *server,
                            const char *host,
                            gboolean offer_http,
                            GError **error);
