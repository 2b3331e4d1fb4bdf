/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-version.h"

G_BEGIN_DECLS

#define SRT_TYPE_DECISION (srt_decision_get_type ())

typedef struct _SrtDecision SrtDecision;

SRT_AVAILABLE_IN_ALL
GType srt_decision_get_type (void);
SRT_AVAILABLE_IN_ALL
SrtDecision *srt_decision_new_allow (void);
SRT_AVAILABLE_IN_ALL
SrtDecision *srt_decision_new_deny (const char *rule, const char *reason);
SRT_AVAILABLE_IN_ALL
SrtDecision *srt_decision_new_deny_with_status (const char *rule, const char *reason, guint status);
SRT_AVAILABLE_IN_ALL
SrtDecision *srt_decision_new_unlisted (const char *key, const char *entry, const char *reason);
SRT_AVAILABLE_IN_ALL
SrtDecision *srt_decision_ref (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
void srt_decision_unref (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
gboolean srt_decision_is_allowed (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
guint srt_decision_get_status (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
const char *srt_decision_get_reason (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
const char *srt_decision_get_rule (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
const char *srt_decision_get_origin (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
const char *srt_decision_get_remedy (SrtDecision *self);
SRT_AVAILABLE_IN_ALL
gboolean srt_decision_get_missing_entry (SrtDecision *self, const char **key, const char **entry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtDecision, srt_decision_unref)

G_END_DECLS
