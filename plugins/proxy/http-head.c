/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads, edits and writes HTTP/1.1 heads. Nothing is forwarded as it was received: a head is
 * written anew from what was understood, so the next reader cannot understand something else. */

#include "http-head.h"

#include <string.h>

typedef struct
{
  const char *text;
  gsize size;
} Span;

typedef gboolean (*StartLineParser) (HttpHead *self, Span line, GError **error);

static const char *const hop_by_hop_fields[] = {
  "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "TE", "Trailer",
};

/* Naming one of these in Connection must not change where a message goes or ends. */
static const char *const protected_fields[] = {
  "Connection", "Content-Length", "Host", "Transfer-Encoding", "Upgrade", NULL,
};

G_DEFINE_QUARK (srt - proxy - http - error, http_error)

gboolean
http_fail (GError **error, int status, const char *message)
{
  g_set_error_literal (error, HTTP_ERROR, status, message);
  return FALSE;
}

/* Returns "", which HTTP allows, for a rare status. */
const char *
http_status_get_phrase (guint status)
{
  static const struct
  {
    guint status;
    const char *phrase;
  } phrases[] = {
    { 100, "Continue" },
    { 101, "Switching Protocols" },
    { 200, "OK" },
    { 201, "Created" },
    { 204, "No Content" },
    { 206, "Partial Content" },
    { 301, "Moved Permanently" },
    { 302, "Found" },
    { 304, "Not Modified" },
    { 400, "Bad Request" },
    { 401, "Unauthorized" },
    { 403, "Forbidden" },
    { 404, "Not Found" },
    { 421, "Misdirected Request" },
    { 429, "Too Many Requests" },
    { 500, "Internal Server Error" },
    { 502, "Bad Gateway" },
    { 503, "Service Unavailable" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (phrases); i++)
    if (phrases[i].status == status)
      return phrases[i].phrase;
  return "";
}

static HttpHead *
http_head_new (void)
{
  HttpHead *self = g_new0 (HttpHead, 1);

  self->minor_version = 1;
  self->fields = g_array_sized_new (FALSE, FALSE, sizeof (HttpField), 16);
  self->strings = g_string_chunk_new (512);
  return self;
}

HttpHead *
http_head_new_response (guint status, const char *reason)
{
  HttpHead *self = http_head_new ();

  self->status = status;
  self->reason = g_string_chunk_insert (self->strings, reason);
  return self;
}

void
http_head_free (HttpHead *self)
{
  g_array_unref (self->fields);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static gboolean
is_token_char (char c)
{
  return g_ascii_isalnum (c) || (c != '\0' && strchr ("!#$%&'*+-.^_`|~", c) != NULL);
}

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static gboolean
is_target_char (char c)
{
  return c != ' ' && !g_ascii_iscntrl (c);
}

static gboolean
is_value_char (char c)
{
  return c == '\t' || !g_ascii_iscntrl (c);
}

static Span
take_while (Span *span, gboolean (*accept) (char c))
{
  Span taken = { span->text, 0 };

  while (taken.size < span->size && accept (span->text[taken.size]))
    taken.size++;
  span->text += taken.size;
  span->size -= taken.size;
  return taken;
}

static gboolean
take_literal (Span *span, const char *literal)
{
  gsize size = strlen (literal);

  if (span->size < size || memcmp (span->text, literal, size) != 0)
    return FALSE;
  span->text += size;
  span->size -= size;
  return TRUE;
}

static gboolean
take_version (HttpHead *self, Span *span)
{
  if (take_literal (span, "HTTP/1.1"))
    return TRUE;
  self->minor_version = 0;
  return take_literal (span, "HTTP/1.0");
}

static const char *
keep (HttpHead *self, Span span)
{
  return g_string_chunk_insert_len (self->strings, span.text, (gssize) span.size);
}

static gboolean
parse_request_line (HttpHead *self, Span line, GError **error)
{
  self->method = keep (self, take_while (&line, is_token_char));
  if (*self->method == '\0' || !take_literal (&line, " "))
    return http_fail (error, 400, "the first line does not start with a method and a space");
  self->target = keep (self, take_while (&line, is_target_char));
  if (*self->target == '\0' || !take_literal (&line, " "))
    return http_fail (error, 400, "the first line is not METHOD TARGET HTTP/1.1");
  if (!take_version (self, &line) || line.size > 0)
    return http_fail (error, 400, "the first line must end in HTTP/1.1 or HTTP/1.0");
  return TRUE;
}

static gboolean
parse_status_line (HttpHead *self, Span line, GError **error)
{
  if (!take_version (self, &line) || !take_literal (&line, " ") || line.size < 3)
    return http_fail (error, 502, "the answer is not HTTP/1.1 or HTTP/1.0");
  for (guint i = 0; i < 3 && g_ascii_isdigit (*line.text); i++, line.text++, line.size--)
    self->status = self->status * 10 + (guint) (*line.text - '0');
  if (self->status < 100 || (line.size > 0 && !take_literal (&line, " ")))
    return http_fail (error, 502, "the status is not a number of three digits");
  self->reason = keep (self, take_while (&line, is_value_char));
  return line.size == 0 || http_fail (error, 502, "the status line holds a control character");
}

static gboolean
parse_field (HttpHead *self, Span line, GError **error)
{
  Span name = take_while (&line, is_token_char);
  Span value;
  HttpField field;

  if (name.size == 0 || !take_literal (&line, ":"))
    return http_fail (error, 400, "a header line is not NAME: VALUE");
  take_while (&line, is_blank);
  value = take_while (&line, is_value_char);
  if (line.size > 0)
    return http_fail (error, 400, "a header's value holds a control character");
  if (self->fields->len == HTTP_HEAD_MAX_FIELDS)
    return http_fail (error, 431,
                      "there are more than " G_STRINGIFY (HTTP_HEAD_MAX_FIELDS) " headers");
  while (value.size > 0 && is_blank (value.text[value.size - 1]))
    value.size--;

  field.name = keep (self, name);
  field.value = keep (self, value);
  g_array_append_val (self->fields, field);
  return TRUE;
}

/* Takes one line without its ending, if there is a whole one. */
static gboolean
take_line (Span *span, Span *line, gboolean *has_cr)
{
  const char *end = span->size > 0 ? memchr (span->text, '\n', span->size) : NULL;

  if (end == NULL)
    return FALSE;
  *line = (Span){ span->text, (gsize) (end - span->text) };
  span->text = end + 1;
  span->size -= line->size + 1;
  *has_cr = line->size > 0 && end[-1] == '\r';
  if (*has_cr)
    line->size--;
  return TRUE;
}

static gssize
parse_head (Span input,
            gsize offset,
            StartLineParser parse_start_line,
            gboolean require_cr,
            HttpHead **head,
            GError **error)
{
  g_autoptr (HttpHead) self = http_head_new ();
  Span rest = { input.text + offset, MIN (input.size, HTTP_HEAD_MAX_SIZE) - offset };
  Span line;
  gboolean has_cr;

  for (gboolean first = TRUE; take_line (&rest, &line, &has_cr); first = FALSE)
    {
      if (require_cr && !has_cr)
        {
          http_fail (error, 400, "a line ends in LF without CR");
          return -1;
        }
      if (!first && line.size == 0)
        {
          *head = g_steal_pointer (&self);
          return rest.text - input.text;
        }
      if (!(first ? parse_start_line : parse_field) (self, line, error))
        return -1;
    }

  if (input.size < HTTP_HEAD_MAX_SIZE)
    return 0;
  http_fail (error, 431, "the headers are larger than 64 KiB");
  return -1;
}

gssize
http_head_parse_request (const guint8 *data, gsize size, HttpHead **head, GError **error)
{
  /* Old clients send an empty line after a body (RFC 9112, 2.2). */
  gsize offset = size >= 2 && memcmp (data, "\r\n", 2) == 0 ? 2 : 0;

  if (size <= offset + 1)
    return 0;
  /* Another protocol, such as TLS, may never send the end of a line. */
  if (!is_token_char ((char) data[offset]))
    {
      http_fail (error, 400, "this is neither HTTP nor SOCKS5");
      return -1;
    }
  return parse_head ((Span){ (const char *) data, size }, offset, parse_request_line, TRUE, head,
                     error);
}

gssize
http_head_parse_response (const guint8 *data, gsize size, HttpHead **head, GError **error)
{
  if (size == 0)
    return 0;
  return parse_head ((Span){ (const char *) data, size }, 0, parse_status_line, FALSE, head, error);
}

static gboolean
is_named (const HttpField *field, const char *name)
{
  return g_ascii_strcasecmp (field->name, name) == 0;
}

/* Returns how many fields have this name. */
guint
http_head_find (const HttpHead *self, const char *name, const char **last_value)
{
  guint count = 0;

  for (guint i = 0; i < self->fields->len; i++)
    {
      if (!is_named (http_head_field (self, i), name))
        continue;
      count++;
      if (last_value != NULL)
        *last_value = http_head_field (self, i)->value;
    }
  return count;
}

static gboolean
list_has_token (const char *list, const char *token)
{
  gsize token_size = strlen (token);

  while (*list != '\0')
    {
      gsize size = strcspn (list, ", \t");

      if (size == token_size && g_ascii_strncasecmp (list, token, size) == 0)
        return TRUE;
      list += size;
      list += strspn (list, ", \t");
    }
  return FALSE;
}

gboolean
http_head_has_token (const HttpHead *self, const char *name, const char *token)
{
  for (guint i = 0; i < self->fields->len; i++)
    {
      const HttpField *field = http_head_field (self, i);

      if (is_named (field, name) && list_has_token (field->value, token))
        return TRUE;
    }
  return FALSE;
}

/* Whether the sender keeps its connection after this message. */
gboolean
http_head_is_persistent (const HttpHead *self)
{
  if (http_head_has_token (self, "Connection", "close") ||
      http_head_has_token (self, "Proxy-Connection", "close"))
    return FALSE;
  return self->minor_version > 0 || http_head_has_token (self, "Connection", "keep-alive");
}

void
http_head_add (HttpHead *self, const char *name, const char *value)
{
  HttpField field = { g_string_chunk_insert (self->strings, name),
                      g_string_chunk_insert (self->strings, value) };

  g_array_append_val (self->fields, field);
}

static void
remove_from (HttpHead *self, guint start, const char *name)
{
  for (guint i = self->fields->len; i > start; i--)
    if (is_named (http_head_field (self, i - 1), name))
      g_array_remove_index (self->fields, i - 1);
}

void
http_head_remove (HttpHead *self, const char *name)
{
  remove_from (self, 0, name);
}

/* Leaves one field of this name, where the first one was. */
void
http_head_set (HttpHead *self, const char *name, const char *value)
{
  for (guint i = 0; i < self->fields->len; i++)
    if (is_named (http_head_field (self, i), name))
      {
        http_head_field (self, i)->value = g_string_chunk_insert (self->strings, value);
        remove_from (self, i + 1, name);
        return;
      }
  http_head_add (self, name, value);
}

gboolean
http_field_is_protected (const char *name)
{
  for (gsize i = 0; protected_fields[i] != NULL; i++)
    if (g_ascii_strcasecmp (name, protected_fields[i]) == 0)
      return TRUE;
  return FALSE;
}

/* An upgrade is agreed between the two ends, so it keeps Connection and all that is named there. */
void
http_head_remove_hop_by_hop (HttpHead *self, gboolean keep_upgrade)
{
  for (gsize i = 0; i < G_N_ELEMENTS (hop_by_hop_fields); i++)
    http_head_remove (self, hop_by_hop_fields[i]);
  if (keep_upgrade)
    return;

  http_head_remove (self, "Upgrade");
  if (http_head_find (self, "Connection", NULL) == 0)
    return;
  for (guint i = self->fields->len; i > 0; i--)
    {
      const HttpField *field = http_head_field (self, i - 1);

      if (!http_field_is_protected (field->name) &&
          http_head_has_token (self, "Connection", field->name))
        g_array_remove_index (self->fields, i - 1);
    }
  http_head_remove (self, "Connection");
}

static void
write_words (GByteArray *out, const char *const *words)
{
  for (; *words != NULL; words++)
    g_byte_array_append (out, (const guint8 *) *words, (guint) strlen (*words));
}

#define WRITE(out, ...) write_words (out, (const char *const[]){ __VA_ARGS__, NULL })

void
http_head_write (const HttpHead *self, GByteArray *out)
{
  char status[16];

  if (self->method != NULL)
    WRITE (out, self->method, " ", self->target, " HTTP/1.1\r\n");
  else
    {
      g_snprintf (status, sizeof status, "%u", self->status);
      WRITE (out, "HTTP/1.1 ", status, " ", self->reason, "\r\n");
    }
  for (guint i = 0; i < self->fields->len; i++)
    WRITE (out, http_head_field (self, i)->name, ": ", http_head_field (self, i)->value, "\r\n");
  WRITE (out, "\r\n");
}
