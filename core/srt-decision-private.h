/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-decision.h"

/* One entry of the settings, and where it was written. The policy owns the strings. */
typedef struct
{
  const char *key;    /* "filesystem.denyRead" */
  const char *entry;  /* as written, without the spaces around it */
  const char *source; /* a file's name, or an option's */
  guint line;         /* 0 if the source has no lines */
} SrtRule;

SrtDecision *srt_decision_new_for_rule (gboolean allowed, const SrtRule *rule, const char *reason);

SrtDecision *
srt_decision_new_full (gboolean allowed, const char *rule, const char *reason, const char *remedy);
