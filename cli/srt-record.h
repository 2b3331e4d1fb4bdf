/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

#define SRT_TYPE_RECORD (srt_record_get_type ())
G_DECLARE_FINAL_TYPE (SrtRecord, srt_record, SRT, RECORD, GObject)

SrtRecord *srt_record_open (const char *path, SrtSandbox *sandbox, GError **error);
void srt_record_add (SrtRecord *self, SrtViolation *violation);
void srt_record_add_lost (SrtRecord *self, guint64 count, const char *command_id);
