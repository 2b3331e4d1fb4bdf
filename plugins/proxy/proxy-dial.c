/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Connects to the first of a route's addresses that answers. */

#include "proxy-dial.h"

#include "proxy-source.h"

#define STAGGER_MS 200

struct _ProxyDial
{
  ProxyLoop *loop;
  GPtrArray *addresses;
  guint16 port;
  guint n_tried;
  GPtrArray *attempts;
  GSource *timer;
  GError *error;
  ProxyDialFunc callback;
  gpointer user_data;
};

static void try_next (ProxyDial *self);

/* Keeps the most telling one: "refused" says more than the missing IPv6 of this host. */
static void
note_error (ProxyDial *self, const GError *error)
{
  if (self->error != NULL && error->code != G_IO_ERROR_CONNECTION_REFUSED &&
      error->code != G_IO_ERROR_TIMED_OUT)
    return;
  g_clear_error (&self->error);
  self->error = g_error_copy (error);
}

static void
on_attempt_ended (ProxyWatch *watch, GIOCondition ready, gpointer user_data)
{
  ProxyDial *self = user_data;
  g_autoptr (GError) error = NULL;
  guint index = 0;

  if (!g_socket_check_connect_result (proxy_watch_get_socket (watch), &error))
    {
      note_error (self, error);
      g_ptr_array_remove (self->attempts, watch);
      try_next (self);
      return;
    }
  g_ptr_array_find (self->attempts, watch, &index);
  self->callback (g_ptr_array_steal_index (self->attempts, index), NULL, self->user_data);
}

static gboolean
start_attempt (ProxyDial *self, GInetAddress *address)
{
  g_autoptr (GSocketAddress) peer = g_inet_socket_address_new (address, self->port);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = g_socket_new (g_inet_address_get_family (address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &error);
  ProxyWatch *watch;

  if (socket == NULL)
    {
      note_error (self, error);
      return FALSE;
    }
  watch = proxy_watch_new (self->loop, socket);
  if (!g_socket_connect (socket, peer, NULL, &error) &&
      !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PENDING))
    {
      note_error (self, error);
      proxy_watch_free (watch);
      return FALSE;
    }
  proxy_watch_set_callback (watch, on_attempt_ended, self);
  proxy_watch_await (watch, G_IO_OUT);
  g_ptr_array_add (self->attempts, watch);
  return TRUE;
}

static gboolean
on_timer (gpointer user_data)
{
  ProxyDial *self = user_data;
  g_autoptr (GError) error = NULL;

  if (self->n_tried < self->addresses->len)
    {
      try_next (self);
      return G_SOURCE_REMOVE;
    }
  if (self->attempts->len > 0)
    g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "the server did not answer");
  else
    error = g_steal_pointer (&self->error);
  self->callback (NULL, error, self->user_data);
  return G_SOURCE_REMOVE;
}

static void
try_next (ProxyDial *self)
{
  guint delay = 0;

  while (self->n_tried < self->addresses->len)
    if (start_attempt (self, self->addresses->pdata[self->n_tried++]))
      break;
  if (self->attempts->len > 0)
    delay = self->n_tried < self->addresses->len ? STAGGER_MS : PROXY_CONNECT_TIMEOUT_MS;
  proxy_source_start (&self->timer, g_timeout_source_new (delay), on_timer, self);
}

/* @callback is called on a later turn. */
ProxyDial *
proxy_dial_new (ProxyLoop *loop,
                const ProxyRoute *route,
                ProxyDialFunc callback,
                gpointer user_data)
{
  ProxyDial *self = g_new0 (ProxyDial, 1);

  self->loop = loop;
  self->addresses = g_ptr_array_ref (route->addresses);
  self->port = route->port;
  self->attempts = g_ptr_array_new_with_free_func ((GDestroyNotify) proxy_watch_free);
  self->callback = callback;
  self->user_data = user_data;
  try_next (self);
  return self;
}

void
proxy_dial_free (ProxyDial *self)
{
  proxy_source_clear (&self->timer);
  g_ptr_array_unref (self->attempts);
  g_ptr_array_unref (self->addresses);
  g_clear_error (&self->error);
  g_free (self);
}
