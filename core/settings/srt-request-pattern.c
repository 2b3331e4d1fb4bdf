/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads and writes the entries of the rules on requests. */

#include "srt-request-pattern.h"

#include "srt-host.h"
#include "srt-message.h"
#include "srt-url-path.h"

/* Each of these would match nothing, or not what was meant. */
static const struct
{
  const char *regex;
  const char *problem;
} mistakes[] = {
  { "^[^/]*://", "a URL where host/path belongs; leave out the scheme" },
  { "^(/|$)", "an entry starts with a host, as in \"example.com/docs/**\"" },
  { "^([0-9.]+|\\[.*\\])/[0-9]{1,3}(:[0-9]+)?(/\\*\\*)?$",
    "a rule on requests takes no address range; for a path of digits, put one in [ ]" },
  { "(?<!\\[)\\?.*=", "rules do not see the query; end the entry before \"?\"" },
  { "(?<!\\[)\\{.*,.*\\}", "{a,b} is not supported; give each its own entry" },
  { "/.*([^/]\\*\\*|\\*\\*[^/])", "\"**\" stands alone between slashes" },
};

SrtRequestPattern *
srt_request_pattern_parse (const char *entry, GError **error)
{
  g_autoptr (SrtRequestPattern) self = g_new0 (SrtRequestPattern, 1);
  g_autofree char *host = g_strndup (entry, strcspn (entry, "/"));
  const char *glob = entry[strlen (host)] == '/' ? entry + strlen (host) + 1 : "**";
  const char *problem = srt_url_path_find_fault (glob);

  for (gsize i = 0; problem == NULL && i < G_N_ELEMENTS (mistakes); i++)
    if (g_regex_match_simple (mistakes[i].regex, entry, G_REGEX_RAW, 0))
      problem = mistakes[i].problem;

  if (problem != NULL)
    {
      srt_settings_fail (error, "%s", problem);
      return NULL;
    }
  if (!srt_host_pattern_parse (&self->host, host, FALSE, error))
    return NULL;

  self->glob = srt_url_path_normalize (glob);
  self->matcher = srt_host_set_new ();
  srt_host_set_add (self->matcher, &self->host, &(SrtRule){ 0 });
  return g_steal_pointer (&self);
}

void
srt_request_pattern_free (SrtRequestPattern *self)
{
  srt_host_pattern_clear (&self->host);
  g_clear_pointer (&self->matcher, srt_host_set_free);
  g_free (self->glob);
  g_free (self);
}

/* Returns the entry for exactly @path. A @port of 0 is left out. */
char *
srt_request_pattern_format (const char *host, guint16 port, const char *path)
{
  g_autofree char *authority = srt_host_format (host, port);
  g_autofree char *glob = srt_url_path_to_glob (path);
  SrtAddress address;

  if (port == 0)
    *strrchr (authority, ':') = '\0';

  /* It must not look like a range. */
  if (srt_address_parse (&address, host) && g_ascii_isdigit (glob[0]))
    return g_strdup_printf ("%s/[%c]%s", authority, glob[0], glob + 1);

  return g_strconcat (authority, "/", glob, NULL);
}
