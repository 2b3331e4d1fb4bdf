/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves one request from the client to a carrier, and the response back. Each side is read only
 * while the other has room. */

#include "proxy-exchange.h"

#include "parent.h"

struct _ProxyExchange
{
  ProxyStream *client;
  HttpRequest *request;
  ProxyCarrier *carrier;
  GByteArray *content;
  gboolean responding; /* the final head has been written */
  HttpFraming framing; /* of the response, towards the client */
  gboolean is_persistent;
};

/* libsoup sends a whole body before it reads, adds a length to some methods, and keeps every
 * method's name for ever. */
static gboolean
suits_libsoup (const HttpRequest *request)
{
  const char *method = request->head->method;

  return (g_str_equal (method, "GET") || g_str_equal (method, "HEAD")) &&
         request->body.framing == HTTP_FRAMING_NONE && !request->is_upgrade &&
         http_head_find (request->head, "Expect", NULL) == 0;
}

/* Borrows all its arguments. The owner of @client is woken whenever the exchange can advance. */
ProxyExchange *
proxy_exchange_new (ProxyScope *scope,
                    ProxyStream *client,
                    HttpRequest *request,
                    const ProxyRoute *route,
                    ProxySpare *spare,
                    GError **error)
{
  gboolean pooled = route->parent == NULL && suits_libsoup (request);
  ProxyExchange *self;

  if (pooled && !proxy_scope_ensure_pool (scope, error))
    return NULL;

  http_request_set_host (request, route->host);
  if (route->is_forwarded)
    parent_address_request (route->parent, request->head);
  self = g_new0 (ProxyExchange, 1);
  self->client = client;
  self->request = request;
  self->content = g_byte_array_new ();
  if (pooled)
    self->carrier =
        scope->companion->send (scope->pool, route, request->head, client->wake, client->user_data);
  else
    self->carrier =
        proxy_duplex_new (scope->loop, route, request, spare, client->wake, client->user_data);
  return self;
}

void
proxy_exchange_free (ProxyExchange *self)
{
  self->carrier->free (self->carrier);
  g_byte_array_unref (self->content);
  g_free (self);
}

ProxyStream *
proxy_exchange_steal_server (ProxyExchange *self)
{
  return proxy_duplex_steal_stream (self->carrier);
}

static gboolean
send_body (ProxyExchange *self, GError **error)
{
  HttpBody *body = &self->request->body;
  ProxyStream *client = self->client;
  gssize used;

  if (http_body_is_done (body) || !proxy_duplex_can_write (self->carrier))
    return TRUE;

  g_byte_array_set_size (self->content, 0);
  used = http_body_decode (body, client->in->data, client->in->len, self->content, error);
  if (used < 0)
    return FALSE;
  proxy_stream_consume (client, (gsize) used);
  proxy_duplex_write (self->carrier, self->content, http_body_is_done (body));
  return http_body_is_done (body) || !client->at_end ||
         http_fail (error, 400, "the body ended early");
}

static gboolean
begin_response (ProxyExchange *self, HttpHead *head, GError **error)
{
  gboolean old_client = self->request->head->minor_version == 0;
  HttpBody body;

  if (!http_body_init_response (&body, head, self->request->head->method, error))
    return FALSE;

  http_head_remove_hop_by_hop (head, FALSE);
  self->framing = body.framing;
  if (old_client && self->framing == HTTP_FRAMING_CHUNKED)
    {
      self->framing = HTTP_FRAMING_UNTIL_CLOSE;
      http_head_remove (head, "Transfer-Encoding");
    }

  /* After an early response the client may or may not send the rest of its body. */
  self->is_persistent = self->request->is_persistent && http_body_is_done (&self->request->body) &&
                        self->framing != HTTP_FRAMING_UNTIL_CLOSE;
  if (!self->is_persistent || old_client)
    http_head_add (head, "Connection", self->is_persistent ? "keep-alive" : "close");
  http_head_write (head, self->client->out);
  self->responding = TRUE;
  return TRUE;
}

static ProxyExchangeStatus
switch_protocols (ProxyExchange *self, HttpHead *head, GError **error)
{
  if (!self->request->is_upgrade || !http_body_is_done (&self->request->body))
    {
      http_fail (error, 502, "the server switched protocols unasked, or inside the request");
      return PROXY_EXCHANGE_NO_RESPONSE;
    }
  http_head_remove_hop_by_hop (head, TRUE);
  http_head_write (head, self->client->out);
  return PROXY_EXCHANGE_UPGRADED;
}

static gboolean
has_room (ProxyExchange *self)
{
  return self->client->out->len < PROXY_STREAM_LIMIT;
}

static ProxyExchangeStatus
receive_heads (ProxyExchange *self, GError **error)
{
  while (!self->responding && has_room (self))
    {
      g_autoptr (HttpHead) head = self->carrier->read_head (self->carrier, error);

      if (head == NULL)
        return *error != NULL ? PROXY_EXCHANGE_NO_RESPONSE : PROXY_EXCHANGE_RUNNING;
      if (head->status == 101)
        return switch_protocols (self, head, error);
      if (head->status >= 200 && !begin_response (self, head, error))
        return PROXY_EXCHANGE_NO_RESPONSE;
      if (head->status < 200 && self->request->head->minor_version > 0)
        {
          http_head_remove_hop_by_hop (head, FALSE);
          http_head_write (head, self->client->out);
        }
    }
  return PROXY_EXCHANGE_RUNNING;
}

static ProxyExchangeStatus
receive_body (ProxyExchange *self, GError **error)
{
  gboolean done = FALSE;
  gboolean intact;

  g_byte_array_set_size (self->content, 0);
  intact = self->carrier->read_body (self->carrier, self->content, &done, error);
  if (self->framing != HTTP_FRAMING_NONE)
    http_body_encode (self->framing, self->content, intact && done, self->client->out);
  if (!intact)
    return PROXY_EXCHANGE_BROKEN;
  if (done)
    return self->is_persistent ? PROXY_EXCHANGE_KEEP : PROXY_EXCHANGE_CLOSE;
  if (self->content->len > 0)
    proxy_stream_request_turn (self->client);
  return PROXY_EXCHANGE_RUNNING;
}

/* Moves at most one buffer each way. @error is required. */
ProxyExchangeStatus
proxy_exchange_advance (ProxyExchange *self, GError **error)
{
  ProxyExchangeStatus status;

  if (!send_body (self, error))
    {
      if (!self->responding)
        return PROXY_EXCHANGE_BAD_REQUEST;
      /* Answered early, the client need not finish its body, and still gets the whole answer. */
      g_clear_error (error);
      self->request->body.state = HTTP_BODY_DONE;
    }

  status = receive_heads (self, error);
  if (status == PROXY_EXCHANGE_RUNNING && !has_room (self))
    proxy_stream_request_turn (self->client);
  else if (status == PROXY_EXCHANGE_RUNNING && self->responding)
    status = receive_body (self, error);
  proxy_stream_flush (self->client);
  return status;
}
