/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "proxy-stream.h"

static gboolean
has_room (ProxyStream *self)
{
  return !self->at_end && self->in->len < PROXY_STREAM_LIMIT;
}

static GByteArray *
get_wire_out (const ProxyStream *self)
{
  return self->tls != NULL ? self->tls->wire_out : self->out;
}

static void
update_watch (ProxyStream *self)
{
  GIOCondition events = get_wire_out (self)->len > 0 || self->wants_turn ? G_IO_OUT : 0;

  if (has_room (self))
    events |= G_IO_IN;
  else if (!self->write_failed)
    events |= G_IO_ERR;
  proxy_watch_await (self->watch, events);
}

/* Leaves nothing in the session that is whole, since only the socket wakes the stream. So a buffer
 * can exceed its limit by one read. */
static void
decrypt (ProxyStream *self)
{
  if (!self->tls->receive (self->tls, self->in, &self->tls_error))
    self->at_end = self->read_failed = TRUE;
  self->at_end |= self->tls->peer_has_closed;
  proxy_stream_flush (self);
}

/* Reads once. Returns whether that gave any bytes. */
gboolean
proxy_stream_fill (ProxyStream *self)
{
  g_autoptr (GError) error = NULL;
  char buffer[PROXY_STREAM_LIMIT];
  gssize size;

  if (!has_room (self))
    return FALSE;
  size = g_socket_receive (proxy_watch_get_socket (self->watch), buffer,
                           sizeof buffer - (self->tls != NULL ? 0 : self->in->len), NULL, &error);
  if (size > 0 && self->tls != NULL)
    {
      g_byte_array_append (self->tls->wire_in, (const guint8 *) buffer, (guint) size);
      decrypt (self);
    }
  else if (size > 0)
    g_byte_array_append (self->in, (const guint8 *) buffer, (guint) size);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      self->at_end = TRUE;
      self->read_failed = size < 0;
    }
  update_watch (self);
  return size > 0;
}

void
proxy_stream_consume (ProxyStream *self, gsize size)
{
  if (size > 0)
    g_byte_array_remove_range (self->in, 0, (guint) size);
  update_watch (self);
}

static void
send_wire (ProxyStream *self)
{
  GByteArray *wire = get_wire_out (self);
  g_autoptr (GError) error = NULL;
  gssize size;

  if (wire->len == 0 || self->write_failed)
    return;
  size = g_socket_send (proxy_watch_get_socket (self->watch), (const char *) wire->data, wire->len,
                        NULL, &error);
  if (size >= 0)
    g_byte_array_remove_range (wire, 0, (guint) size);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    self->write_failed = TRUE;
}

/* After a failure output is dropped, and what the peer sent before can still be read. */
void
proxy_stream_flush (ProxyStream *self)
{
  TlsSession *tls = self->tls;

  send_wire (self);
  if (tls != NULL && tls->is_established && tls->wire_out->len == 0 && self->out->len > 0)
    {
      self->write_failed |= !tls->send (tls, self->out);
      g_byte_array_set_size (self->out, 0);
      send_wire (self);
    }
  if (self->write_failed)
    {
      g_byte_array_set_size (self->out, 0);
      g_byte_array_set_size (get_wire_out (self), 0);
    }
  update_watch (self);
}

gboolean
proxy_stream_is_sent (const ProxyStream *self)
{
  return self->out->len == 0 && get_wire_out (self)->len == 0;
}

/* Ends the output once it is sent. Call it at each wake until it returns TRUE. Without @close_tls,
 * the peer can tell that it was cut off. */
gboolean
proxy_stream_shut_down (ProxyStream *self, gboolean close_tls)
{
  proxy_stream_flush (self);
  if (close_tls && self->tls != NULL && self->out->len == 0 && !self->is_closing)
    {
      self->is_closing = TRUE;
      self->tls->close (self->tls);
      proxy_stream_flush (self);
    }
  if (proxy_stream_is_sent (self) && !self->is_shut_down)
    {
      self->is_shut_down = TRUE;
      g_socket_shutdown (proxy_watch_get_socket (self->watch), FALSE, TRUE, NULL);
    }
  return self->is_shut_down;
}

/* Takes @session. What is in the buffers is the wire's, so nothing sent in clear can pass for
 * decrypted. */
void
proxy_stream_start_tls (ProxyStream *self, TlsSession *session)
{
  g_byte_array_append (session->wire_in, self->in->data, self->in->len);
  g_byte_array_append (session->wire_out, self->out->data, self->out->len);
  g_byte_array_set_size (self->in, 0);
  g_byte_array_set_size (self->out, 0);
  self->tls = session;
  decrypt (self);
}

/* For a server's stream. FALSE with no error means "not yet". */
gboolean
proxy_stream_check_handshake (ProxyStream *self, gboolean timed_out, GError **error)
{
  if (self->tls->is_established)
    return TRUE;
  if (self->tls_error != NULL)
    g_propagate_error (error, g_error_copy (self->tls_error));
  else if (self->at_end)
    g_set_error_literal (error, G_TLS_ERROR, G_TLS_ERROR_EOF,
                         "the server closed the connection during the TLS handshake");
  else if (timed_out)
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
        "the TLS handshake took longer than network.tlsTerminate.handshakeTimeoutMs");
  return FALSE;
}

/* Wakes the owner once it can write, after other connections have had their turn. */
void
proxy_stream_request_turn (ProxyStream *self)
{
  self->wants_turn = TRUE;
  update_watch (self);
}

static void
on_ready (ProxyWatch *watch, GIOCondition ready, gpointer user_data)
{
  ProxyStream *self = user_data;

  if (ready & G_IO_IN)
    proxy_stream_fill (self);
  if (ready & G_IO_ERR)
    self->write_failed = TRUE;
  if (ready & (G_IO_OUT | G_IO_ERR))
    {
      self->wants_turn = FALSE;
      proxy_stream_flush (self);
    }
  self->wake (self->user_data);
}

void
proxy_stream_set_owner (ProxyStream *self, ProxyWakeFunc wake, gpointer user_data)
{
  self->wake = wake;
  self->user_data = user_data;
}

/* Takes @watch. */
ProxyStream *
proxy_stream_new (ProxyWatch *watch, ProxyWakeFunc wake, gpointer user_data)
{
  ProxyStream *self = g_new0 (ProxyStream, 1);

  self->watch = watch;
  self->in = g_byte_array_new ();
  self->out = g_byte_array_new ();
  proxy_stream_set_owner (self, wake, user_data);
  proxy_watch_set_callback (watch, on_ready, self);
  update_watch (self);
  return self;
}

void
proxy_stream_free (ProxyStream *self)
{
  g_clear_pointer (&self->watch, proxy_watch_free);
  if (self->tls != NULL)
    self->tls->free (self->tls);
  g_clear_error (&self->tls_error);
  g_byte_array_unref (self->in);
  g_byte_array_unref (self->out);
  g_free (self);
}
