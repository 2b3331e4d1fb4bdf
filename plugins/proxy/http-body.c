/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The framing of HTTP/1.1 bodies. Whatever two readers could frame differently is refused. */

#include "http-body.h"

#include <string.h>

#define MAX_LINE_SIZE 8192
#define MAX_SIZE_DIGITS 15

static gboolean
init_from_fields (HttpBody *self, const HttpHead *head, GError **error)
{
  const char *length = NULL;
  const char *coding = NULL;
  guint n_lengths = http_head_find (head, "Content-Length", &length);
  guint n_codings = http_head_find (head, "Transfer-Encoding", &coding);

  if (n_lengths + n_codings > 1)
    return http_fail (error, 400, "there is more than one Content-Length or Transfer-Encoding");

  if (coding != NULL)
    {
      if (head->minor_version == 0 || g_ascii_strcasecmp (coding, "chunked") != 0)
        return http_fail (error, 400, "the only Transfer-Encoding is \"chunked\", in HTTP/1.1");
      *self = (HttpBody){ HTTP_FRAMING_CHUNKED, HTTP_BODY_CHUNK_SIZE };
    }
  else if (length != NULL)
    {
      if (!g_ascii_string_to_unsigned (length, 10, 0, G_MAXINT64, &self->remaining, NULL))
        return http_fail (error, 400, "Content-Length is not a number");
      self->framing = HTTP_FRAMING_LENGTH;
      self->state = self->remaining > 0 ? HTTP_BODY_DATA : HTTP_BODY_DONE;
    }
  return TRUE;
}

gboolean
http_body_init_request (HttpBody *self, const HttpHead *head, GError **error)
{
  *self = (HttpBody){ HTTP_FRAMING_NONE, HTTP_BODY_DONE };
  return init_from_fields (self, head, error);
}

gboolean
http_body_init_response (HttpBody *self, const HttpHead *head, const char *method, GError **error)
{
  *self = (HttpBody){ HTTP_FRAMING_NONE, HTTP_BODY_DONE };
  if (head->status < 200 || head->status == 204 || head->status == 304 ||
      g_str_equal (method, "HEAD"))
    return TRUE;
  *self = (HttpBody){ HTTP_FRAMING_UNTIL_CLOSE, HTTP_BODY_DATA, G_MAXUINT64 };
  return init_from_fields (self, head, error);
}

static gboolean
read_chunk_size (HttpBody *self, const char *line, gsize size, GError **error)
{
  gsize i = 0;
  gsize digits;

  for (; i < size && i < MAX_SIZE_DIGITS && g_ascii_isxdigit (line[i]); i++)
    self->remaining = self->remaining * 16 + (guint64) g_ascii_xdigit_value (line[i]);
  digits = i;
  while (i < size && (line[i] == ' ' || line[i] == '\t'))
    i++;
  if (digits == 0 || (i < size && line[i] != ';'))
    return http_fail (error, 400, "a chunk's size is not a hexadecimal number");
  self->state = self->remaining > 0 ? HTTP_BODY_DATA : HTTP_BODY_TRAILER;
  return TRUE;
}

/* @size counts all before the LF. Chunk extensions and trailers are dropped. */
static gboolean
read_line (HttpBody *self, const char *line, gsize size, GError **error)
{
  if (size == 0 || line[--size] != '\r')
    return http_fail (error, 400, "a line of a chunked body ends in LF without CR");
  for (gsize i = 0; i < size; i++)
    if (g_ascii_iscntrl (line[i]) && line[i] != '\t')
      return http_fail (error, 400, "a line of a chunked body holds a control character");

  if (self->state == HTTP_BODY_CHUNK_SIZE)
    return read_chunk_size (self, line, size, error);
  if (self->state == HTTP_BODY_CHUNK_END)
    {
      self->state = HTTP_BODY_CHUNK_SIZE;
      return size == 0 || http_fail (error, 400, "a chunk is longer than its size");
    }
  if (size == 0)
    self->state = HTTP_BODY_DONE;
  self->trailer_size += size;
  return self->trailer_size <= HTTP_HEAD_MAX_SIZE ||
         http_fail (error, 431, "the trailers are larger than 64 KiB");
}

static gssize
take_line (HttpBody *self, const guint8 *data, gsize size, GError **error)
{
  const guint8 *end = memchr (data, '\n', MIN (size, MAX_LINE_SIZE));

  if (end != NULL)
    return read_line (self, (const char *) data, (gsize) (end - data), error) ? end - data + 1 : -1;
  if (size < MAX_LINE_SIZE)
    return 0;
  http_fail (error, 400, "a line of a chunked body is longer than 8 KiB");
  return -1;
}

static gssize
take_data (HttpBody *self, const guint8 *data, gsize size, GByteArray *content)
{
  gsize taken = (gsize) MIN (size, self->remaining);

  g_byte_array_append (content, data, (guint) taken);
  self->remaining -= taken;
  if (self->remaining == 0)
    self->state = self->framing == HTTP_FRAMING_CHUNKED ? HTTP_BODY_CHUNK_END : HTTP_BODY_DONE;
  return (gssize) taken;
}

/* Appends the content in @data to @content. Returns the number of bytes used, or -1. The rest is an
 * unfinished line, to be offered again, or belongs to the next message. */
gssize
http_body_decode (HttpBody *self,
                  const guint8 *data,
                  gsize size,
                  GByteArray *content,
                  GError **error)
{
  gsize used = 0;

  while (used < size && self->state != HTTP_BODY_DONE)
    {
      gssize taken = self->state == HTTP_BODY_DATA
                         ? take_data (self, data + used, size - used, content)
                         : take_line (self, data + used, size - used, error);

      if (taken < 0)
        return -1;
      if (taken == 0)
        break;
      used += (gsize) taken;
    }
  return (gssize) used;
}

void
http_body_encode (HttpFraming framing, const GByteArray *content, gboolean last, GByteArray *out)
{
  char line[16];

  if (framing != HTTP_FRAMING_CHUNKED)
    {
      g_byte_array_append (out, content->data, content->len);
      return;
    }
  if (content->len > 0)
    {
      guint size = (guint) g_snprintf (line, sizeof line, "%x\r\n", content->len);

      g_byte_array_append (out, (const guint8 *) line, size);
      g_byte_array_append (out, content->data, content->len);
      g_byte_array_append (out, (const guint8 *) "\r\n", 2);
    }
  if (last)
    g_byte_array_append (out, (const guint8 *) "0\r\n\r\n", 5);
}
