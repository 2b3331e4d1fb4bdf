/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-policy.h"

G_BEGIN_DECLS

#define SRT_TYPE_POLICY_BUILDER (srt_policy_builder_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (SrtPolicyBuilder, srt_policy_builder, SRT, POLICY_BUILDER, GObject)

SRT_AVAILABLE_IN_ALL
SrtPolicyBuilder *srt_policy_builder_new (const char *directory);
SRT_AVAILABLE_IN_ALL
gboolean srt_policy_builder_add_file (SrtPolicyBuilder *self, const char *path, GError **error);
SRT_AVAILABLE_IN_ALL
gboolean srt_policy_builder_add_data (SrtPolicyBuilder *self,
                                      GBytes *data,
                                      const char *name,
                                      GError **error);
SRT_AVAILABLE_IN_ALL
gboolean srt_policy_builder_add_user_file (SrtPolicyBuilder *self, GError **error);
SRT_AVAILABLE_IN_ALL
gboolean srt_policy_builder_add_project_files (SrtPolicyBuilder *self, GError **error);
SRT_AVAILABLE_IN_ALL
gboolean srt_policy_builder_add_entry (SrtPolicyBuilder *self,
                                       const char *key,
                                       const char *entry,
                                       const char *origin,
                                       GError **error);
SRT_AVAILABLE_IN_ALL
SrtPolicy *srt_policy_builder_end (SrtPolicyBuilder *self, GError **error);

G_END_DECLS
