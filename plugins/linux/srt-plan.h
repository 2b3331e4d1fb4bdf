/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Everything that one job needs set up, decided before any of it is done. */

#pragma once

#include "srt-mount-plan.h"
#include "srt-seccomp.h"
#include "srt-terminal.h"

typedef struct
{
  SrtJob *job; /* not owned */
  GArray *mounts;
  SrtPlanFlags flags;
  SrtSeccompFlags seccomp;
} SrtPlan;

SrtPlan *srt_plan_new (SrtJob *job, const SrtTerminal *terminal, GError **error);
void srt_plan_free (SrtPlan *self);
char *srt_plan_describe (const SrtPlan *self);
int srt_plan_store (const SrtPlan *self, GError **error);
gboolean srt_plan_sigpipe_was_ignored (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtPlan, srt_plan_free)
