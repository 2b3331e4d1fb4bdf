/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The address of a parent proxy. GUri's parser would refuse the unescaped passwords that people
 * write, and quote them in its errors. No error here repeats any part of the URL. */

#include "srt-proxy-url.h"

#include "srt-host.h"
#include "srt-message.h"

#include <string.h>

#define MAX_SOCKS_FIELD 255

static const struct
{
  const char *prefix;
  const char *scheme;
  guint16 port;
} schemes[] = {
  { "http://", "http", 80 },
  { "socks5://", "socks5", 1080 },
  { "socks5h://", "socks5", 1080 },
  { "socks://", "socks5", 1080 },
  { "", "http", 80 },
};

typedef struct
{
  char *prefix;
  char *user;     /* as written, or NULL */
  char *password; /* likewise */
  char *server;
} Parts;

static void
parts_clear (Parts *parts)
{
  g_free (parts->prefix);
  g_free (parts->user);
  g_free (parts->password);
  g_free (parts->server);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Parts, parts_clear)

static Parts
split (const char *url)
{
  const char *colon = url + strcspn (url, ":");
  const char *start = g_str_has_prefix (colon, "://") ? colon + strlen ("://") : url;
  const char *at = strrchr (start, '@');
  Parts parts = { .prefix = g_ascii_strdown (url, start - url),
                  .server = g_strdup (at != NULL ? at + 1 : start) };

  if (at == NULL)
    return parts;

  colon = memchr (start, ':', (gsize) (at - start));
  parts.user = g_strndup (start, (gsize) ((colon != NULL ? colon : at) - start));
  if (colon != NULL)
    parts.password = g_strndup (colon + 1, (gsize) (at - colon - 1));
  return parts;
}

static char *
unescape (const char *text)
{
  char *plain = g_uri_unescape_string (text, NULL);

  return plain != NULL ? plain : g_strdup (text);
}

/* Cuts up @server. Returns the canonical host. */
static char *
parse_server (char *server, guint64 *port)
{
  char *colon;

  if (g_str_has_suffix (server, "/"))
    server[strlen (server) - 1] = '\0';
  colon = strrchr (server, ':');
  if (colon != NULL && strchr (colon, ']') == NULL)
    {
      *colon = '\0';
      if (!g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, port, NULL))
        return NULL;
    }

  return srt_host_canonicalize (server, -1, NULL);
}

static GUri *
build (Parts *parts, const char *scheme, guint64 port, GError **error)
{
  g_autofree char *host = parse_server (parts->server, &port);
  g_autofree char *user = unescape (parts->user);
  g_autofree char *password =
      unescape (parts->password == NULL && user != NULL ? "" : parts->password);

  if (host == NULL)
    srt_settings_fail (error, "not a proxy's address; write http://[USER:PASSWORD@]HOST:PORT");
  else if (user != NULL && g_str_equal (scheme, "socks5") &&
           MAX (strlen (user), strlen (password)) > MAX_SOCKS_FIELD)
    srt_settings_fail (error, "SOCKS allows 255 bytes each for the user and the password");
  else
    return g_uri_build_with_user (G_URI_FLAGS_HAS_PASSWORD, scheme, user, password, NULL, host,
                                  (int) port, "", NULL, NULL);

  return NULL;
}

/* The result has the scheme "http" or "socks5", a port, and a password if it has a user. */
GUri *
srt_proxy_url_parse (const char *url, GError **error)
{
  g_auto (Parts) parts = split (url);

  for (gsize i = 0; i < G_N_ELEMENTS (schemes); i++)
    if (g_str_equal (parts.prefix, schemes[i].prefix))
      return build (&parts, schemes[i].scheme, schemes[i].port, error);

  srt_settings_fail (error, "%s is not supported; use an http:// or socks5:// one",
                     g_str_equal (parts.prefix, "https://") ? "an https:// proxy"
                                                            : "this kind of proxy");
  return NULL;
}

/* A user name goes too, since some proxies take a token there. */
char *
srt_proxy_url_redact (const char *url)
{
  g_auto (Parts) parts = split (url);

  return g_strconcat (parts.prefix, parts.user != NULL ? "***@" : "", parts.server, NULL);
}

/* Adds each spelling of the password, or of a user name that stands alone. Returns whether there
 * is one. @url need not be valid. */
gboolean
srt_proxy_url_list_secrets (const char *url, GPtrArray *secrets)
{
  g_auto (Parts) parts = split (url);
  const char *secret =
      parts.password != NULL && *parts.password != '\0' ? parts.password : parts.user;
  g_autofree char *user = unescape (parts.user);
  g_autofree char *password = unescape (parts.password);
  g_autofree char *plain = unescape (secret);
  g_autofree char *pair = NULL;

  if (secret == NULL || *secret == '\0')
    return FALSE;

  pair = g_strconcat (user, ":", password, NULL);
  g_ptr_array_add (secrets, g_strdup (secret));
  g_ptr_array_add (secrets, g_uri_escape_string (plain, NULL, FALSE));
  g_ptr_array_add (secrets, g_steal_pointer (&plain));
  g_ptr_array_add (secrets, g_base64_encode ((const guchar *) pair, strlen (pair)));
  return TRUE;
}
