/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What srt says after a command has failed: a few denials, each with what would allow it. */

#include "srt-summary.h"
#include "srt-cli.h"
#include "srt-suggestion.h"

/* Denials that one change of the settings would lift. */
typedef struct
{
  SrtViolation *first;
  char *remedy;
  gboolean has_other_targets;
} Group;

struct _SrtSummary
{
  SrtPolicy *policy;
  Group *groups;
  guint n_groups;
  guint max_groups;
  guint64 n_left_out;
};

SrtSummary *
srt_summary_new (SrtPolicy *policy, guint max_shown)
{
  SrtSummary *self = g_new0 (SrtSummary, 1);

  self->policy = g_object_ref (policy);
  self->groups = g_new (Group, max_shown);
  self->max_groups = max_shown;
  return self;
}

static void
group_clear (Group *group)
{
  g_object_unref (group->first);
  g_free (group->remedy);
}

/* The decision names the nearest directory that exists, even if that is the whole home. */
static char *
make_remedy (SrtSummary *self, SrtViolation *violation)
{
  const char *remedy = srt_decision_get_remedy (srt_violation_get_decision (violation));
  g_autofree char *entry = NULL;
  SrtSuggestion kind = srt_suggest (self->policy, violation, &entry);
  g_autoptr (JsonNode) node = NULL;
  g_autofree char *shown = NULL;

  if (kind == SRT_SUGGEST_ODD_PATH)
    return g_strdup ("use a plainer name, or add a directory above it to filesystem.allowWrite");
  if (kind == SRT_SUGGEST_LOCAL_HOST)
    return g_strconcat (remedy, ", which opens a local or special address", NULL);
  if (kind == SRT_SUGGEST_WIDE_PATH)
    return g_strconcat (remedy, ", which opens everything in it", NULL);
  if (kind != SRT_SUGGEST_NEW_PATH && kind != SRT_SUGGEST_NEW_WIDE_PATH)
    return g_strdup (remedy);

  node = srt_path_to_entry (self->policy, entry);
  shown = json_to_string (node, FALSE);
  if (kind == SRT_SUGGEST_NEW_WIDE_PATH)
    return g_strdup_printf ("create the directory %s, and run it again to see what it needs there",
                            shown);

  return g_strdup_printf ("create %s, and add it to filesystem.allowWrite", shown);
}

static gboolean
belongs_to (const Group *group, SrtViolation *violation, const char *remedy)
{
  return srt_violation_get_kind (group->first) == srt_violation_get_kind (violation) &&
         g_strcmp0 (srt_decision_get_rule (srt_violation_get_decision (group->first)),
                    srt_decision_get_rule (srt_violation_get_decision (violation))) == 0 &&
         g_strcmp0 (group->remedy, remedy) == 0;
}

void
srt_summary_add (SrtSummary *self, SrtViolation *violation)
{
  g_autofree char *remedy = make_remedy (self, violation);

  for (Group *group = self->groups; group < self->groups + self->n_groups; group++)
    {
      if (belongs_to (group, violation, remedy))
        {
          group->has_other_targets |= !g_str_equal (srt_violation_get_target (group->first),
                                                    srt_violation_get_target (violation));
          return;
        }
    }

  /* The last denial is often the one that the command failed of, so it always has a place. */
  if (self->n_groups == self->max_groups)
    {
      group_clear (&self->groups[--self->n_groups]);
      self->n_left_out++;
    }

  self->groups[self->n_groups++] = (Group){ g_object_ref (violation), g_steal_pointer (&remedy) };
}

void
srt_summary_print (SrtSummary *self, const char *prefix)
{
  for (const Group *group = self->groups; group < self->groups + self->n_groups; group++)
    {
      SrtDecision *decision = srt_violation_get_decision (group->first);
      g_autofree char *line = srt_violation_to_string (group->first);

      srt_cli_say ("%s%s%s", prefix, line, group->has_other_targets ? ", and others like it" : "");
      if (srt_decision_get_origin (decision) != NULL)
        srt_cli_say ("  rule: %s (%s)", srt_decision_get_rule (decision),
                     srt_decision_get_origin (decision));
      if (group->remedy != NULL)
        srt_cli_say ("  to allow it: %s", group->remedy);
    }

  if (self->n_left_out > 0)
    srt_cli_say ("more was refused than is shown here; --violations FILE lists it all");
}

void
srt_summary_free (SrtSummary *self)
{
  for (guint i = 0; i < self->n_groups; i++)
    group_clear (&self->groups[i]);
  g_object_unref (self->policy);
  g_free (self->groups);
  g_free (self);
}
