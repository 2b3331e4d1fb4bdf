/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds network rules that are valid and yet can decide nothing. */

#include "srt-message.h"
#include "srt-settings.h"

static char *
describe (const SrtHostRule *rule)
{
  g_autoptr (SrtDecision) named = srt_decision_new_for_rule (TRUE, &rule->rule, NULL);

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
          g_autofree char *allow = describe (srt_host_set_find (self->network.allowed, pattern));
          g_autofree char *deny = describe (cover);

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

char **
srt_settings_list_idle_rules (const SrtSettings *self)
{
  GPtrArray *lines = g_ptr_array_new ();

  find_covered_allows (self, lines);
  find_stray_reasons (self, lines);
  g_ptr_array_add (lines, NULL);

  return (char **) g_ptr_array_free (lines, FALSE);
}
