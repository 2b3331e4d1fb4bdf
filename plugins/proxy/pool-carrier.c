/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The carrier that sends a request without a body through libsoup. */

#include "pool-carrier.h"

#include "proxy-source.h"

#define MAX_INTERIM_HEADS 16

typedef struct
{
  ProxyCarrier carrier;
  SoupSession *session;
  SoupMessage *message;
  GCancellable *cancellable;
  GSource *source; /* the time-out for connecting, and later the wait for the body */
  GQueue heads;
  GError *error;
  GInputStream *body;
  gboolean sending;
  gboolean done;
  ProxyWakeFunc wake; /* NULL once the owner has let go */
  gpointer user_data;
} Carrier;

static void
add_field (const char *name, const char *value, gpointer head)
{
  http_head_add (head, name, value);
}

static void
queue_head (Carrier *self)
{
  const char *reason = soup_message_get_reason_phrase (self->message);
  HttpHead *head = http_head_new_response (soup_message_get_status (self->message),
                                           reason != NULL ? reason : "");

  soup_message_headers_foreach (soup_message_get_response_headers (self->message), add_field, head);
  g_queue_push_tail (&self->heads, head);
}

static void
forbid_reuse (Carrier *self)
{
  soup_message_headers_replace (soup_message_get_response_headers (self->message), "Connection",
                                "close");
}

static void
close_body (Carrier *self)
{
  /* libsoup must neither wait for the rest of a body nor give its connection to another request. */
  if (!self->done)
    {
      forbid_reuse (self);
      g_cancellable_cancel (self->cancellable);
    }
  g_input_stream_close (self->body, self->cancellable, NULL);
  g_clear_object (&self->body);
}

static void
carrier_free (ProxyCarrier *carrier)
{
  Carrier *self = (Carrier *) carrier;

  proxy_source_clear (&self->source);
  g_signal_handlers_disconnect_by_data (self->message, self);
  if (self->sending)
    {
      self->wake = NULL;
      g_cancellable_cancel (self->cancellable);
      return;
    }

  if (self->body != NULL)
    close_body (self);
  g_queue_clear_full (&self->heads, (GDestroyNotify) http_head_free);
  g_clear_error (&self->error);
  g_object_unref (self->cancellable);
  g_object_unref (self->message);
  g_object_unref (self->session);
  g_free (self);
}

static HttpHead *
carrier_read_head (ProxyCarrier *carrier, GError **error)
{
  Carrier *self = (Carrier *) carrier;

  if (self->heads.length == 0 && self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  return g_queue_pop_head (&self->heads);
}

static gboolean
on_wake (gpointer user_data)
{
  Carrier *self = user_data;

  proxy_source_clear (&self->source);
  self->wake (self->user_data);
  return G_SOURCE_REMOVE;
}

static gboolean
on_readable (GObject *stream, gpointer user_data)
{
  return on_wake (user_data);
}

/* libsoup 3.2 takes a connection that ends between two chunks for the end of the body, which would
 * make a cut-off download look whole. So if the connection has ended, its stream is closed before
 * the last read. A decoder that has seen the last chunk does not notice; any other fails. */
static gssize
read_chunked (Carrier *self, GInputStream *decoder, guint8 *buffer, gsize size, GError **error)
{
  GInputStream *wire = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (decoder));
  gssize got = g_pollable_stream_read (decoder, buffer, size, FALSE, NULL, error);

  if (got != 0)
    return got;
  if (g_pollable_stream_read (wire, buffer, 1, FALSE, NULL, NULL) >= 0)
    {
      forbid_reuse (self);
      while (G_IS_FILTER_INPUT_STREAM (wire))
        wire = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (wire));
      g_input_stream_close (wire, NULL, NULL);
      /* Only a blocking read notices a closed stream, and it has nothing left to wait for. */
      if (g_input_stream_read (decoder, buffer, size, NULL, error) < 0)
        return -1;
    }
  return g_pollable_stream_read (self->body, buffer, size, FALSE, NULL, error);
}

static gssize
read_content (Carrier *self, guint8 *buffer, gsize size, GError **error)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (self->message);

  if (soup_message_headers_get_encoding (headers) == SOUP_ENCODING_CHUNKED &&
      G_IS_FILTER_INPUT_STREAM (self->body))
    {
      GInputStream *decoder =
          g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (self->body));

      if (G_IS_FILTER_INPUT_STREAM (decoder))
        return read_chunked (self, decoder, buffer, size, error);
    }
  return g_pollable_stream_read (self->body, buffer, size, FALSE, NULL, error);
}

static gboolean
carrier_read_body (ProxyCarrier *carrier, GByteArray *content, gboolean *done, GError **error)
{
  Carrier *self = (Carrier *) carrier;
  GPollableInputStream *body = G_POLLABLE_INPUT_STREAM (self->body);
  g_autoptr (GError) local_error = NULL;
  guint8 buffer[PROXY_STREAM_LIMIT];
  gssize size = 1;

  while (size > 0 && content->len < sizeof buffer)
    {
      size = read_content (self, buffer, sizeof buffer - content->len, &local_error);
      if (size > 0)
        g_byte_array_append (content, buffer, (guint) size);
    }
  *done = self->done = size == 0;
  if (size >= 0)
    return TRUE;

  if (!g_error_matches (local_error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      g_propagate_error (error, g_steal_pointer (&local_error));
      return FALSE;
    }
  if (self->source == NULL)
    proxy_source_start (&self->source, g_pollable_input_stream_create_source (body, NULL),
                        G_SOURCE_FUNC (on_readable), self);
  return TRUE;
}

static void
on_sent (GObject *session, GAsyncResult *result, gpointer user_data)
{
  Carrier *self = user_data;

  self->sending = FALSE;
  g_clear_error (&self->error);
  self->body = soup_session_send_finish (self->session, result, &self->error);
  if (self->wake == NULL)
    {
      carrier_free (&self->carrier);
      return;
    }
  if (self->body != NULL)
    queue_head (self);
  on_wake (self);
}

/* The owner is woken later, because it must not free a message that libsoup is working on. */
static void
on_interim_head (SoupMessage *message, gpointer user_data)
{
  Carrier *self = user_data;

  if (self->heads.length < MAX_INTERIM_HEADS)
    queue_head (self);
  proxy_source_start (&self->source, g_timeout_source_new (0), on_wake, self);
}

static void
on_connected (SoupMessage *message, gpointer user_data)
{
  Carrier *self = user_data;

  proxy_source_clear (&self->source);
  /* libsoup has just added this, which HTTP/1.1 does not need. */
  soup_message_headers_remove (soup_message_get_request_headers (message), "Connection");
}

static gboolean
on_connect_timeout (gpointer user_data)
{
  Carrier *self = user_data;

  g_set_error_literal (&self->error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "the server did not answer");
  return on_wake (self);
}

/* The URI is built and not parsed, because parsing would rewrite its escapes. */
static SoupMessage *
make_message (const ProxyRoute *route, const HttpHead *request)
{
  const char *query = strchr (request->target, '?');
  g_autofree char *path = g_strndup (request->target, strcspn (request->target, "?"));
  g_autoptr (GUri) uri = g_uri_build (SOUP_HTTP_URI_FLAGS, "http", NULL, route->host, route->port,
                                      path, query != NULL ? query + 1 : NULL, NULL);
  SoupMessage *message = soup_message_new_from_uri (request->method, uri);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);

  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  for (guint i = 0; i < request->fields->len; i++)
    soup_message_headers_append (headers, http_head_field (request, i)->name,
                                 http_head_field (request, i)->value);
  return message;
}

ProxyCarrier *
pool_carrier_new (SoupSession *session,
                  const ProxyRoute *route,
                  const HttpHead *request,
                  ProxyWakeFunc wake,
                  gpointer user_data)
{
  Carrier *self = g_new0 (Carrier, 1);

  self->carrier = (ProxyCarrier){ carrier_read_head, carrier_read_body, carrier_free };
  self->session = g_object_ref (session);
  self->message = make_message (route, request);
  self->cancellable = g_cancellable_new ();
  self->sending = TRUE;
  self->wake = wake;
  self->user_data = user_data;

  g_signal_connect (self->message, "starting", G_CALLBACK (on_connected), self);
  g_signal_connect (self->message, "got-informational", G_CALLBACK (on_interim_head), self);
  proxy_source_start (&self->source, g_timeout_source_new (PROXY_CONNECT_TIMEOUT_MS),
                      on_connect_timeout, self);
  soup_session_send_async (session, self->message, G_PRIORITY_DEFAULT, self->cancellable, on_sent,
                           self);
  return &self->carrier;
}
