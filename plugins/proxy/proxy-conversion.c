/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "proxy-conversion.h"

/* Some servers refuse a chunked request, so a body up to this size is held until its new length is
 * known. */
#define MAX_GATHERED ((guint64) 1024 * 1024)

SrtHttpMessage *
proxy_message_new (const HttpHead *head)
{
  g_autofree const char **headers = g_new0 (const char *, 2 * (gsize) head->fields->len + 1);

  for (gsize i = 0; i < head->fields->len; i++)
    {
      headers[2 * i] = http_head_field (head, (guint) i)->name;
      headers[2 * i + 1] = http_head_field (head, (guint) i)->value;
    }
  return srt_http_message_new (head->status, headers);
}

/* Gives @head the headers as the filters have left them. */
void
proxy_message_apply (SrtHttpMessage *message, HttpHead *head)
{
  g_array_set_size (head->fields, 0);
  for (const char *const *pair = srt_http_message_get_headers (message); *pair != NULL; pair += 2)
    http_head_add (head, pair[0], pair[1]);
}

/* Edits and borrows @head. None of @body has been read yet. */
void
proxy_conversion_init (ProxyConversion *self,
                       SrtHttpMessage *message,
                       HttpHead *head,
                       const HttpBody *body)
{
  gboolean keeps_length;

  *self = (ProxyConversion){ .head = head,
                             .framing = body->framing,
                             .n_to_read = body->remaining,
                             .n_to_write = body->remaining };
  if (!srt_http_message_has_converters (message, &keeps_length))
    return;
  if (!http_body_is_done (body))
    self->message = g_object_ref (message);
  if (keeps_length)
    return;

  /* The answer to HEAD would give the length of a body that GET does not bring. */
  if (body->framing == HTTP_FRAMING_NONE)
    http_head_remove (head, "Content-Length");
  if (body->framing != HTTP_FRAMING_LENGTH || self->message == NULL)
    return;

  if (body->remaining <= MAX_GATHERED)
    self->gathered = g_byte_array_new ();
  else
    {
      self->framing = HTTP_FRAMING_CHUNKED;
      http_head_remove (head, "Content-Length");
      http_head_add (head, "Transfer-Encoding", "chunked");
    }
}

static gboolean
gather (ProxyConversion *self, GByteArray *content, gboolean last, GError **error)
{
  char length[16];

  g_byte_array_append (self->gathered, content->data, content->len);
  g_byte_array_set_size (content, 0);
  if (!last)
    return TRUE;
  if (!srt_http_message_convert (self->message, self->gathered, TRUE, error))
    return FALSE;

  g_byte_array_append (content, self->gathered->data, self->gathered->len);
  g_clear_pointer (&self->gathered, g_byte_array_unref);
  g_snprintf (length, sizeof length, "%u", content->len);
  http_head_set (self->head, "Content-Length", length);
  return TRUE;
}

/* The byte that completes the length passes only once the converters have finished well. */
static gboolean
keep_length (ProxyConversion *self, GByteArray *content, GError **error)
{
  self->n_to_read -= MIN (content->len, self->n_to_read);
  self->finished = self->n_to_read == 0;
  if (!srt_http_message_convert (self->message, content, self->finished, error))
    return FALSE;
  if (self->finished ? content->len != self->n_to_write : content->len >= self->n_to_write)
    {
      g_set_error_literal (error, SRT_ERROR, SRT_ERROR_PLUGIN,
                           "a filter's converter failed: it did not keep the length");
      return FALSE;
    }
  self->n_to_write -= content->len;
  return TRUE;
}

/* Replaces @content by what is to be sent now, which is nothing after an error. */
gboolean
proxy_conversion_feed (ProxyConversion *self, GByteArray *content, gboolean last, GError **error)
{
  gboolean converted;

  if (self->message == NULL || self->finished)
    return TRUE;
  if (self->gathered != NULL)
    converted = gather (self, content, last, error);
  else if (self->framing == HTTP_FRAMING_LENGTH)
    converted = keep_length (self, content, error);
  else
    converted = srt_http_message_convert (self->message, content, last, error);

  if (!converted)
    g_byte_array_set_size (content, 0);
  return converted;
}

void
proxy_conversion_clear (ProxyConversion *self)
{
  g_clear_object (&self->message);
  g_clear_pointer (&self->gathered, g_byte_array_unref);
}
