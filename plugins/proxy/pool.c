/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The companion module's entry: one libsoup session for each route, so that a connection is reused
 * only by a request for which its address has just passed the check. */

#include "pool-address.h"
#include "pool-carrier.h"

#include <gmodule.h>

#define MAX_SESSIONS 64

struct _ProxyPool
{
  GHashTable *sessions;
};

static SoupSession *
make_session (const ProxyRoute *route)
{
  g_autoptr (GSocketConnectable) address = pool_address_new (route);
  SoupSession *session = soup_session_new_with_options (
      "remote-connectable", address, "proxy-resolver", NULL, "timeout", 0U, "max-conns", G_MAXINT,
      "max-conns-per-host", G_MAXINT, NULL);

  soup_session_remove_feature_by_type (session, SOUP_TYPE_CONTENT_DECODER);
  soup_session_remove_feature_by_type (session, SOUP_TYPE_AUTH_MANAGER);
  return session;
}

static ProxyCarrier *
pool_send (ProxyPool *self,
           const ProxyRoute *route,
           const HttpHead *request,
           ProxyWakeFunc wake,
           gpointer user_data)
{
  SoupSession *session = g_hash_table_lookup (self->sessions, route->key);

  if (session == NULL)
    {
      /* A session that is in use lives on in its carriers. */
      if (g_hash_table_size (self->sessions) == MAX_SESSIONS)
        g_hash_table_remove_all (self->sessions);
      session = make_session (route);
      g_hash_table_insert (self->sessions, g_strdup (route->key), session);
    }
  return pool_carrier_new (session, route, request, wake, user_data);
}

static ProxyPool *
pool_new (void)
{
  ProxyPool *self = g_new0 (ProxyPool, 1);

  self->sessions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  return self;
}

static void
pool_free (ProxyPool *self)
{
  g_hash_table_unref (self->sessions);
  g_free (self);
}

G_MODULE_EXPORT const ProxyCompanion srt_proxy_companion = { pool_new, pool_free, pool_send };
