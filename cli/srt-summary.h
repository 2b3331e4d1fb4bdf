/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

typedef struct _SrtSummary SrtSummary;

SrtSummary *srt_summary_new (SrtPolicy *policy, guint max_shown);
void srt_summary_add (SrtSummary *self, SrtViolation *violation);
void srt_summary_print (SrtSummary *self, const char *prefix);
void srt_summary_free (SrtSummary *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtSummary, srt_summary_free)
