/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What srt says after a command has failed: a few denials, each with what would allow it. */

#include "srt-summary.h"
#include "srt-cli.h"

#define MAX_SHOWN 5

/* Denials that one change of the settings would lift. */
typedef struct
{
  SrtViolation *first;
  gboolean has_other_targets;
} Group;

struct _SrtSummary
{
  Group groups[MAX_SHOWN];
  guint n_groups;
  guint64 n_left_out;
};

SrtSummary *
srt_summary_new (void)
{
  return g_new0 (SrtSummary, 1);
}

static gboolean
have_same_cause (SrtViolation *a, SrtViolation *b)
{
  SrtDecision *left = srt_violation_get_decision (a);
  SrtDecision *right = srt_violation_get_decision (b);

  return srt_violation_get_kind (a) == srt_violation_get_kind (b) &&
         g_strcmp0 (srt_decision_get_rule (left), srt_decision_get_rule (right)) == 0 &&
         g_strcmp0 (srt_decision_get_remedy (left), srt_decision_get_remedy (right)) == 0;
}

void
srt_summary_add (SrtSummary *self, SrtViolation *violation)
{
  for (Group *group = self->groups; group < self->groups + self->n_groups; group++)
    {
      if (have_same_cause (group->first, violation))
        {
          group->has_other_targets |= !g_str_equal (srt_violation_get_target (group->first),
                                                    srt_violation_get_target (violation));
          return;
        }
    }

  /* The last denial is often the one that the command failed of, so it always has a place. */
  if (self->n_groups == MAX_SHOWN)
    {
      g_object_unref (self->groups[--self->n_groups].first);
      self->n_left_out++;
    }

  self->groups[self->n_groups++] = (Group){ g_object_ref (violation) };
}

void
srt_summary_print (SrtSummary *self)
{
  for (const Group *group = self->groups; group < self->groups + self->n_groups; group++)
    {
      SrtDecision *decision = srt_violation_get_decision (group->first);
      g_autofree char *line = srt_violation_to_string (group->first);

      srt_cli_say ("%s%s", line, group->has_other_targets ? ", and others like it" : "");
      if (srt_decision_get_origin (decision) != NULL)
        srt_cli_say ("  rule: %s (%s)", srt_decision_get_rule (decision),
                     srt_decision_get_origin (decision));
      if (srt_decision_get_remedy (decision) != NULL)
        srt_cli_say ("  to allow it: %s", srt_decision_get_remedy (decision));
    }

  if (self->n_left_out > 0)
    srt_cli_say ("more was refused than is shown here");
}

void
srt_summary_free (SrtSummary *self)
{
  for (guint i = 0; i < self->n_groups; i++)
    g_object_unref (self->groups[i].first);
  g_free (self);
}
