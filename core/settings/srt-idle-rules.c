/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds network rules that are valid and yet can decide nothing. */

#include "srt-message.h"
#include "srt-request-rules.h"
#include "srt-settings.h"

static char *
describe (const SrtRule *rule)
{
  g_autoptr (SrtDecision) named = srt_decision_new_for_rule (TRUE, rule, NULL);

  return g_strdup_printf ("%s: %s", srt_decision_get_origin (named), srt_decision_get_rule (named));
}

static void
find_covered_allows (const SrtSettings *self, GPtrArray *lines)
{
  const GPtrArray *patterns = self->values[srt_key_find ("network.allowedDomains") - srt_keys];

  for (guint i = 0; patterns != NULL && i < patterns->len; i++)
    {
      const char *pattern = g_variant_get_string (patterns->pdata[i], NULL);
      const SrtHostRule *cover = srt_host_set_find_cover (self->network.denied, pattern);

      if (cover != NULL)
        {
          g_autofree char *allow =
              describe (&srt_host_set_find (self->network.allowed, pattern)->rule);
          g_autofree char *deny = describe (&cover->rule);

          g_ptr_array_add (
              lines, g_strdup_printf ("%s has no effect: a deny covers it (%s)", allow, deny));
        }
    }
}

static void
find_stray_reasons (const SrtSettings *self, GPtrArray *lines)
{
  GList *patterns =
      g_list_sort (g_hash_table_get_keys (self->network.reasons), (GCompareFunc) g_strcmp0);

  for (const GList *l = patterns; l != NULL; l = l->next)
    if (srt_host_set_find (self->network.denied, l->data) == NULL &&
        srt_host_set_find (self->network.denied_resolved, l->data) == NULL)
      {
        g_autofree char *shown = srt_message_excerpt (l->data);

        g_ptr_array_add (lines, g_strdup_printf ("network.deniedDomainReasons: %s is never shown: "
                                                 "network.deniedDomains has no such entry",
                                                 shown));
      }

  g_list_free (patterns);
}

static const SrtHostRule *
find_exclusion (const SrtSettings *self, const SrtRequestPattern *pattern)
{
  const GPtrArray *entries =
      self->values[srt_key_find ("network.tlsTerminate.excludeDomains") - srt_keys];

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const char *entry = g_variant_get_string (entries->pdata[i], NULL);

      if (srt_host_set_find_cover (pattern->matcher, entry) != NULL)
        return srt_host_set_find (self->network.not_terminated, entry);
    }

  return srt_host_set_find_cover (self->network.not_terminated, pattern->host.text);
}

/* Returns what keeps @rule from deciding, or NULL. */
static char *
find_obstacle (const SrtSettings *self, const SrtRequestRule *rule, gboolean terminates)
{
  const SrtHostRule *other =
      srt_host_set_find_cover (self->network.denied, rule->pattern->host.text);
  g_autofree char *shown = NULL;

  if (other != NULL)
    {
      shown = describe (&other->rule);
      return rule->allows ? g_strdup_printf ("has no effect: a deny covers it (%s)", shown) : NULL;
    }
  if (g_str_has_suffix (rule->pattern->host.text, ":80"))
    return NULL;
  if (!terminates)
    return g_strdup ("cannot see HTTPS requests, so HTTPS to its host is refused; set "
                     "network.tlsTerminate to {}");

  other = find_exclusion (self, rule->pattern);
  if (other == NULL)
    return NULL;

  shown = describe (&other->rule);
  return g_strdup_printf (
      "cannot see the HTTPS requests of an excluded host, so they are refused (%s)", shown);
}

static void
find_blind_request_rules (const SrtSettings *self, GPtrArray *lines)
{
  g_autoptr (GVariant) tls = srt_settings_get_value (self, srt_key_find ("network.tlsTerminate"));

  for (guint i = 0; i < self->network.requests->len; i++)
    {
      const SrtRequestRule *rule = self->network.requests->pdata[i];
      g_autofree char *obstacle = find_obstacle (self, rule, tls != NULL);
      g_autofree char *shown = describe (&rule->rule);

      if (obstacle != NULL)
        g_ptr_array_add (lines, g_strjoin (" ", shown, obstacle, NULL));
    }
}

char **
srt_settings_list_idle_rules (const SrtSettings *self)
{
  GPtrArray *lines = g_ptr_array_new ();

  find_covered_allows (self, lines);
  find_stray_reasons (self, lines);
  find_blind_request_rules (self, lines);
  g_ptr_array_add (lines, NULL);

  return (char **) g_ptr_array_free (lines, FALSE);
}
