/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "proxy-stream.h"

static gboolean
has_room (ProxyStream *self)
{
  return !self->at_end && self->in->len < PROXY_STREAM_LIMIT;
}

static void
update_watch (ProxyStream *self)
{
  GIOCondition events = self->out->len > 0 || self->wants_turn ? G_IO_OUT : 0;

  if (has_room (self))
    events |= G_IO_IN;
  else if (!self->write_failed)
    events |= G_IO_ERR;
  proxy_watch_await (self->watch, events);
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
                           sizeof buffer - self->in->len, NULL, &error);
  if (size > 0)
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

/* After a failure output is dropped, and what the peer sent before can still be read. */
void
proxy_stream_flush (ProxyStream *self)
{
  g_autoptr (GError) error = NULL;

  if (self->out->len > 0 && !self->write_failed)
    {
      gssize size = g_socket_send (proxy_watch_get_socket (self->watch),
                                   (const char *) self->out->data, self->out->len, NULL, &error);

      if (size >= 0)
        g_byte_array_remove_range (self->out, 0, (guint) size);
      else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        self->write_failed = TRUE;
    }
  if (self->write_failed)
    g_byte_array_set_size (self->out, 0);
  update_watch (self);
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
  g_byte_array_unref (self->in);
  g_byte_array_unref (self->out);
  g_free (self);
}
