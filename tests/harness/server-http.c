/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness-private.h"

typedef struct
{
  Connection *connection;
  GString *text; /* The head; for /echo, the body too */
  char *path;
  gboolean is_head;
  gboolean is_chunked;
  gboolean is_last;
  gboolean expects_continue;
  guint64 declared_length;
  guint64 body_length;
} Request;

static void
request_clear (Request *request)
{
  g_string_free (request->text, TRUE);
  g_free (request->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static void
note_header (Request *request, const char *line)
{
  g_autofree char *lower = g_ascii_strdown (line, -1);

  if (g_str_has_prefix (lower, "content-length:"))
    request->declared_length = g_ascii_strtoull (strchr (lower, ':') + 1, NULL, 10);
  request->is_chunked |= g_str_has_prefix (lower, "transfer-encoding: chunked");
  request->is_last |= g_str_has_prefix (lower, "connection: close");
  request->expects_continue |= g_str_has_prefix (lower, "expect: 100-continue");
}

/* Reads up to and including an empty line. */
static gboolean
read_headers (Request *request, GString *copy)
{
  for (;;)
    {
      g_autofree char *line = connection_read_line (request->connection);

      if (line == NULL)
        return FALSE;
      if (copy != NULL)
        g_string_append (copy, line);
      if (g_str_equal (line, "\r\n"))
        return TRUE;
      note_header (request, line);
    }
}

static gboolean
read_head (Request *request)
{
  g_autofree char *line = connection_read_line (request->connection);
  g_auto (GStrv) words = g_strsplit (line != NULL ? line : "", " ", 3);

  if (g_strv_length (words) != 3)
    return FALSE;
  g_string_append (request->text, line);
  request->is_head = g_str_equal (words[0], "HEAD");
  request->path = g_strndup (words[1], strcspn (words[1], "?"));
  request->is_last = g_str_has_prefix (words[2], "HTTP/1.0");
  return read_headers (request, request->text);
}

static gboolean
read_bytes (Request *request, guint64 length)
{
  char buffer[16384];

  while (length > 0)
    {
      gsize n = connection_read (request->connection, buffer, MIN (length, sizeof buffer));

      if (n == 0)
        return FALSE;
      if (g_str_equal (request->path, "/echo"))
        g_string_append_len (request->text, buffer, (gssize) n);
      request->body_length += n;
      length -= n;
    }
  return TRUE;
}

static gboolean
read_body (Request *request)
{
  if (request->expects_continue)
    connection_print (request->connection, "HTTP/1.1 100 Continue\r\n\r\n");
  if (!request->is_chunked)
    return read_bytes (request, request->declared_length);

  for (;;)
    {
      g_autofree char *line = connection_read_line (request->connection);
      guint64 length = line != NULL ? g_ascii_strtoull (line, NULL, 16) : 0;

      if (!read_bytes (request, length) || !read_headers (request, NULL))
        return FALSE;
      if (length == 0)
        return TRUE;
    }
}

static gboolean
send_head (Request *request, guint status, guint64 length)
{
  return connection_print (
      request->connection,
      "HTTP/1.1 %u Status\r\nContent-Length: %" G_GUINT64_FORMAT "\r\n%s%s\r\n", status, length,
      status / 100 == 3 ? "Location: /\r\n" : "", request->is_last ? "Connection: close\r\n" : "");
}

static gboolean
send_body (Request *request, const char *body, gsize length)
{
  return send_head (request, 200, length) &&
         (request->is_head || connection_write (request->connection, body, length));
}

static gboolean
send_zeros (Request *request, guint64 length)
{
  static char zeros[256 * 1024];
  gboolean sent = send_head (request, 200, length);

  for (guint64 done = 0; sent && !request->is_head && done < length; done += sizeof zeros)
    sent = connection_write (request->connection, zeros, MIN (length - done, sizeof zeros));
  return sent;
}

static gboolean
send_file (Request *request, const char *root)
{
  g_autofree char *path = root != NULL ? g_build_filename (root, request->path, NULL) : NULL;
  g_autofree char *contents = NULL;
  gsize length;

  if (path == NULL || strstr (request->path, "..") != NULL ||
      !g_file_get_contents (path, &contents, &length, NULL))
    return send_head (request, 404, 0);
  return send_body (request, contents, length);
}

static gboolean
respond (Request *request, const char *root)
{
  const char *path = request->path;

  if (g_str_equal (path, "/"))
    return send_body (request, "hello\n", strlen ("hello\n"));
  if (g_str_equal (path, "/echo"))
    return send_body (request, request->text->str, request->text->len);
  if (g_str_equal (path, "/count"))
    {
      g_autofree char *count = g_strdup_printf ("%" G_GUINT64_FORMAT "\n", request->body_length);

      return send_body (request, count, strlen (count));
    }
  if (g_str_has_prefix (path, "/bytes/"))
    return send_zeros (request, g_ascii_strtoull (path + strlen ("/bytes/"), NULL, 10));
  if (g_str_has_prefix (path, "/status/"))
    return send_head (request, g_ascii_strtoull (path + strlen ("/status/"), NULL, 10), 0);
  return send_file (request, root);
}

void
serve_http (Connection *connection, gpointer root)
{
  for (;;)
    {
      g_auto (Request) request = { connection, g_string_new (NULL) };

      if (!read_head (&request))
        return;
      server_log_request (connection, request.text->str);
      if (!read_body (&request) || !respond (&request, root) || request.is_last)
        return;
    }
}
