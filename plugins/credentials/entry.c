/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the credentials section, and refuses what could never work. */

#include "entry.h"

#include <string.h>

#define EXCLUDE_KEY "network.tlsTerminate.excludeDomains"

gboolean
cred_fail (GError **error, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  /* A name from the settings must not drive the terminal. */
  for (char *c = message; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      *c = '?';

  g_set_error_literal (error, SRT_ERROR, SRT_ERROR_SETTINGS, message);
  return FALSE;
}

static void
entry_free (CredEntry *self)
{
  g_free (self->name);
  g_clear_object (&self->hosts);
  g_clear_pointer (&self->extract, g_regex_unref);
  g_free (self);
}

static GStrv
dup_list (SrtPolicy *policy, const char *key)
{
  g_autoptr (GVariant) list = srt_policy_lookup (policy, key);

  return g_variant_dup_strv (list, NULL);
}

/* Only a policy knows what a host pattern covers, so a list of them is made into one. */
static SrtPolicy *
make_hosts (GStrv patterns, GError **error)
{
  g_autoptr (SrtPolicyBuilder) builder = srt_policy_builder_new (NULL);

  for (; *patterns != NULL; patterns++)
    if (!srt_policy_builder_add_entry (builder, "network.allowedDomains", *patterns, "credentials",
                                       error))
      return NULL;

  return srt_policy_builder_end (builder, error);
}

gboolean
cred_hosts_cover (SrtPolicy *hosts, const char *host, guint16 port)
{
  g_autoptr (SrtDecision) decision = srt_policy_check_connect (hosts, host, port);

  return srt_decision_is_allowed (decision);
}

static gboolean
is_star (const char *pattern)
{
  return pattern[0] == '*' && pattern[1] != '.';
}

/* Judges @pattern by a host that it covers and that no rule is likely to name. */
static gboolean
is_excluded (SrtPolicy *excluded, const char *pattern)
{
  g_autofree char *sample =
      pattern[0] == '*' ? g_strconcat ("any-name-at-all", pattern + 1, NULL) : g_strdup (pattern);
  g_autoptr (GSocketConnectable) parsed = g_network_address_parse (sample, 443, NULL);

  return parsed != NULL &&
         cred_hosts_cover (excluded, g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed)),
                           g_network_address_get_port (G_NETWORK_ADDRESS (parsed)));
}

static GStrv
list_default_hosts (SrtPolicy *policy, SrtPolicy *excluded)
{
  g_auto (GStrv) allowed = dup_list (policy, "network.allowedDomains");
  g_autoptr (GStrvBuilder) named = g_strv_builder_new ();

  for (char **pattern = allowed; *pattern != NULL; pattern++)
    if (!is_star (*pattern) && strchr (*pattern, '/') == NULL && !is_excluded (excluded, *pattern))
      g_strv_builder_add (named, *pattern);

  return g_strv_builder_end (named);
}

static gboolean
read_hosts (CredEntry *self, GVariant *record, SrtPolicy *policy, GError **error)
{
  g_autoptr (GVariant) terminate = srt_policy_lookup (policy, "network.tlsTerminate");
  g_auto (GStrv) exclusions = dup_list (policy, EXCLUDE_KEY);
  g_autoptr (SrtPolicy) excluded = make_hosts (exclusions, error);
  g_auto (GStrv) patterns = NULL;

  if (excluded == NULL)
    return FALSE;
  if (terminate == NULL && !srt_policy_get_boolean (policy, "credentials.allowPlaintextInject"))
    return cred_fail (error,
                      "%s is masked, but its real value cannot be put into requests that are "
                      "encrypted; add \"tlsTerminate\": {} to network, or use the mode \"deny\"",
                      self->name);

  if (!g_variant_lookup (record, "injectHosts", "^as", &patterns))
    patterns = list_default_hosts (policy, excluded);
  if (patterns[0] == NULL)
    return cred_fail (error,
                      "%s is masked, but no host would get its real value; name one in "
                      "injectHosts, or use the mode \"deny\"",
                      self->name);

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    {
      if (is_star (*pattern))
        return cred_fail (error, "\"%s\" in injectHosts would give %s to any host; name the hosts",
                          *pattern, self->name);
      if (is_excluded (excluded, *pattern))
        return cred_fail (
            error,
            "%s can never get %s, because " EXCLUDE_KEY
            " keeps its requests encrypted; remove it from that list or from injectHosts",
            *pattern, self->name);
    }

  self->hosts = make_hosts (patterns, error);
  return self->hosts != NULL;
}

static gboolean
read_extract (CredEntry *self, GVariant *record, GError **error)
{
  g_autoptr (GError) local_error = NULL;
  const char *pattern, *action = "warn";

  if (!g_variant_lookup (record, "extract", "&s", &pattern))
    return TRUE;

  self->extract = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, &local_error);
  if (self->extract == NULL)
    return cred_fail (error, "extract for %s is not a regular expression: %s", self->name,
                      local_error->message);
  if (g_regex_get_capture_count (self->extract) == 0)
    return cred_fail (error, "extract for %s has no group; put ( ) around the secret", self->name);

  g_variant_lookup (record, "maskDuplicates", "b", &self->mask_duplicates);
  g_variant_lookup (record, "onExtractNoMatch", "&s", &action);
  self->on_no_match = g_str_equal (action, "warn")   ? CRED_NO_MATCH_WARN
                      : g_str_equal (action, "deny") ? CRED_NO_MATCH_DENY
                                                     : CRED_NO_MATCH_ERROR;
  return TRUE;
}

static gboolean
read_entry (CredEntry *self, GVariant *record, SrtPolicy *policy, GError **error)
{
  const char *field = self->is_file ? "path" : "name";
  const char *mode;

  if (!g_variant_lookup (record, field, "s", &self->name) || self->name[0] == '\0')
    return cred_fail (error, "each entry of %s needs a \"%s\"", self->is_file ? "files" : "envVars",
                      field);
  if (!self->is_file && strpbrk (self->name, "=*$ \t\r\n") != NULL)
    return cred_fail (
        error, "\"%s\" is not a variable's name; write one name, without \"$\", \"*\" or spaces",
        self->name);
  if (!g_variant_lookup (record, "mode", "&s", &mode))
    return cred_fail (error, "%s needs a \"mode\": \"deny\" or \"mask\"", self->name);

  return g_str_equal (mode, "deny") ||
         (read_extract (self, record, error) && read_hosts (self, record, policy, error));
}

static gboolean
read_list (GPtrArray *entries, SrtPolicy *policy, gboolean of_files, GError **error)
{
  g_autoptr (GVariant) list =
      srt_policy_lookup (policy, of_files ? "credentials.files" : "credentials.envVars");

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) record = NULL;
      CredEntry *entry = g_new0 (CredEntry, 1);

      g_ptr_array_add (entries, entry);
      entry->is_file = of_files;
      g_variant_get_child (list, i, "v", &record);
      if (!read_entry (entry, record, policy, error))
        return FALSE;
    }

  return TRUE;
}

GPtrArray *
cred_entries_read (SrtPolicy *policy, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func ((GDestroyNotify) entry_free);

  if (!read_list (entries, policy, FALSE, error) || !read_list (entries, policy, TRUE, error))
    return NULL;

  return g_steal_pointer (&entries);
}
