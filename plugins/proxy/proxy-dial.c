/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Connects to the first of a route's addresses that answers, and through it if it is a parent. */

#include "proxy-dial.h"

#include "parent.h"
#include "proxy-source.h"
#include "proxy-tls.h"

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
  GUri *parent;
  char *far_host; /* what the parent is asked to connect to, if anything */
  guint16 far_port;
  ParentHandshake *handshake;
  ProxyTls *tls;
  char *tls_host;
  ProxyStream *stream;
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

/* A fault of the parent must not read as one of the server. */
static void
fail (ProxyDial *self, const GError *cause)
{
  g_autoptr (GError) error = NULL;

  if (self->parent != NULL && cause->code != G_IO_ERROR_TOO_MANY_OPEN_FILES)
    g_set_error (&error, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED,
                 "the parent proxy at %s, port %u, failed: %s", g_uri_get_host (self->parent),
                 self->port, cause->message);
  self->callback (NULL, error != NULL ? error : cause, self->user_data);
}

static void
check_handshake (ProxyDial *self, gboolean timed_out)
{
  g_autoptr (GError) error = NULL;

  if (proxy_stream_check_handshake (self->stream, timed_out, &error))
    self->callback (g_steal_pointer (&self->stream), NULL, self->user_data);
  else if (error != NULL)
    self->callback (NULL, error, self->user_data);
}

static void
on_server_spoke (gpointer user_data)
{
  check_handshake (user_data, FALSE);
}

static gboolean
on_server_silent (gpointer user_data)
{
  check_handshake (user_data, TRUE);
  return G_SOURCE_REMOVE;
}

static void
on_server_reached (ProxyDial *self)
{
  g_autoptr (GError) error = NULL;

  if (self->tls == NULL)
    self->callback (g_steal_pointer (&self->stream), NULL, self->user_data);
  else if (!proxy_tls_connect (self->tls, self->stream, self->tls_host, TRUE, &error))
    self->callback (NULL, error, self->user_data);
  else
    {
      proxy_stream_set_owner (self->stream, on_server_spoke, self);
      proxy_source_start (&self->timer, g_timeout_source_new (proxy_tls_get_timeout_ms (self->tls)),
                          on_server_silent, self);
      check_handshake (self, FALSE);
    }
}

static void
on_parent_spoke (gpointer user_data)
{
  ProxyDial *self = user_data;
  ProxyStream *stream = self->stream;
  g_autoptr (GError) error = NULL;
  gssize used;

  while ((used = parent_handshake_feed (self->handshake, stream->in, stream->out, &error)) > 0)
    proxy_stream_consume (stream, (gsize) used);
  proxy_stream_flush (stream);

  if (used < 0)
    self->callback (NULL, error, self->user_data);
  else if (parent_handshake_is_done (self->handshake))
    on_server_reached (self);
  else if (stream->at_end)
    {
      g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_FAILED, "it closed the connection");
      fail (self, error);
    }
}

static gboolean
on_parent_silent (gpointer user_data)
{
  ProxyDial *self = user_data;
  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "the parent proxy did not answer");

  self->callback (NULL, error, self->user_data);
  return G_SOURCE_REMOVE;
}

static void
on_connected (ProxyDial *self, ProxyWatch *watch)
{
  g_ptr_array_set_size (self->attempts, 0);
  self->stream = proxy_stream_new (watch, on_parent_spoke, self);
  if (self->far_host == NULL)
    {
      on_server_reached (self);
      return;
    }
  proxy_source_start (&self->timer, g_timeout_source_new (PROXY_CONNECT_TIMEOUT_MS),
                      on_parent_silent, self);
  self->handshake =
      parent_handshake_new (self->parent, self->far_host, self->far_port, self->stream->out);
  proxy_stream_flush (self->stream);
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
  on_connected (self, g_ptr_array_steal_index (self->attempts, index));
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
  fail (self, error);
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
  self->tls = route->tls;
  self->tls_host = g_strdup (route->host);
  self->callback = callback;
  self->user_data = user_data;
  if (route->parent != NULL)
    {
      self->parent = g_uri_ref (route->parent);
      self->port = (guint16) g_uri_get_port (route->parent);
      self->far_host = route->is_forwarded ? NULL : g_strdup (route->host);
      self->far_port = route->port;
    }
  try_next (self);
  return self;
}

void
proxy_dial_free (ProxyDial *self)
{
  proxy_source_clear (&self->timer);
  g_ptr_array_unref (self->attempts);
  g_ptr_array_unref (self->addresses);
  g_clear_pointer (&self->stream, proxy_stream_free);
  g_clear_pointer (&self->handshake, parent_handshake_free);
  g_clear_pointer (&self->parent, g_uri_unref);
  g_clear_error (&self->error);
  g_free (self->tls_host);
  g_free (self->far_host);
  g_free (self);
}
