/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a request to a proxy means: where it goes, and what is sent there. */

#include "http-request.h"

#include <string.h>

#define HTTP_PORT 80

void
http_request_free (HttpRequest *self)
{
  g_clear_pointer (&self->head, http_head_free);
  g_free (self->host);
  g_free (self);
}

static gboolean
parse_authority (HttpRequest *self, const char *authority, GError **error)
{
  const char *rest = authority + strcspn (authority, ":");
  guint64 port = HTTP_PORT;

  if (strchr (authority, '@') != NULL)
    return http_fail (error, 400, "the target holds a user name; send an Authorization header");

  if (*authority == '[')
    {
      const char *end = strchr (authority, ']');

      if (end == NULL || end < rest)
        return http_fail (error, 400, "the target's brackets do not hold an IPv6 address");
      self->host = g_strndup (authority + 1, (gsize) (end - authority - 1));
      rest = end + 1;
    }
  else
    self->host = g_strndup (authority, (gsize) (rest - authority));

  if (*self->host == '\0')
    return http_fail (error, 400, "the target names no host");
  if ((*rest != '\0' || self->is_connect) &&
      (*rest != ':' || !g_ascii_string_to_unsigned (rest + 1, 10, 1, G_MAXUINT16, &port, NULL)))
    return http_fail (error, 400, "the target is not HOST:PORT, with a port from 1 to 65535");
  self->port = (guint16) port;
  return TRUE;
}

static gboolean
is_dot_segment (const char *segment, const char *end)
{
  guint dots = 0;

  for (; segment < end; dots++)
    {
      if (*segment == '.')
        segment++;
      else if (g_ascii_strncasecmp (segment, "%2e", 3) == 0)
        segment += 3;
      else
        return FALSE;
    }
  return dots == 1 || dots == 2;
}

/* Servers resolve these in different ways, so the path that is judged might not be the one served.
 */
static gboolean
has_dot_segment (const char *path)
{
  while (*path == '/' || *path == '\\')
    {
      const char *segment = path + 1;

      path = segment + strcspn (segment, "/\\?");
      if (is_dot_segment (segment, path))
        return TRUE;
    }
  return FALSE;
}

static gboolean
parse_url (HttpRequest *self, GError **error)
{
  const char *url = self->head->target;
  g_autofree char *authority = NULL;
  g_autofree char *origin_form = NULL;
  const char *path;

  if (g_ascii_strncasecmp (url, "https://", strlen ("https://")) == 0)
    return http_fail (error, 400, "an https:// URL is never sent in clear; use CONNECT");
  if (g_ascii_strncasecmp (url, "http://", strlen ("http://")) != 0)
    return http_fail (error, 400, "this is a proxy, and the target must be an http:// URL");
  if (strchr (url, '#') != NULL)
    return http_fail (error, 400, "the URL has a fragment; leave out the \"#\" and all after it");

  url += strlen ("http://");
  path = url + strcspn (url, "/?");
  if (has_dot_segment (path))
    return http_fail (error, 400, "the path has a \".\" or \"..\" segment; resolve it first");

  origin_form = g_strconcat (*path == '/' ? "" : "/", path, NULL);
  self->head->target = g_string_chunk_insert (self->head->strings, origin_form);
  authority = g_strndup (url, (gsize) (path - url));
  return parse_authority (self, authority, error);
}

static gboolean
interpret (HttpRequest *self, GError **error)
{
  HttpHead *head = self->head;

  if (!http_body_init_request (&self->body, head, error))
    return FALSE;
  if (http_head_find (head, "Host", NULL) > 1)
    return http_fail (error, 400, "there is more than one Host header");

  self->is_connect = g_str_equal (head->method, "CONNECT");
  if (self->is_connect)
    {
      if (!http_body_is_done (&self->body))
        return http_fail (error, 400, "CONNECT cannot have a body");
      return parse_authority (self, head->target, error);
    }

  self->is_persistent = http_head_is_persistent (head);
  self->is_upgrade = head->minor_version > 0 && http_head_find (head, "Upgrade", NULL) > 0 &&
                     http_head_has_token (head, "Connection", "upgrade");
  http_head_remove_hop_by_hop (head, self->is_upgrade);
  return parse_url (self, error);
}

/* Returns the number of bytes that the head took, 0 if it is not complete yet, or -1. */
gssize
http_request_parse (const guint8 *data, gsize size, HttpRequest **request, GError **error)
{
  g_autoptr (HttpRequest) self = g_new0 (HttpRequest, 1);
  gssize used = http_head_parse_request (data, size, &self->head, error);

  if (used <= 0)
    return used;
  if (!interpret (self, error))
    return -1;
  *request = g_steal_pointer (&self);
  return used;
}

/* The client's own Host header is never believed: it could name another site on the same server. */
void
http_request_set_host (HttpRequest *self, const char *canonical_host)
{
  g_autoptr (GString) value = g_string_new (canonical_host);

  if (strchr (canonical_host, ':') != NULL)
    g_string_append_c (g_string_prepend_c (value, '['), ']');
  if (self->port != HTTP_PORT)
    g_string_append_printf (value, ":%u", self->port);
  http_head_set (self->head, "Host", value->str);
}
