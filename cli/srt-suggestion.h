/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>
#include <sandbox-runtime.h>

typedef enum
{
  SRT_SUGGEST_NOTHING,       /* no allow would help; the decision's own remedy stands */
  SRT_SUGGEST_HOST,          /* allow HOST:PORT */
  SRT_SUGGEST_REQUEST,       /* allow HOST/PATH */
  SRT_SUGGEST_PATH,          /* allow a path that exists */
  SRT_SUGGEST_NEW_PATH,      /* create a path, and allow it */
  SRT_SUGGEST_WIDE_PATH,     /* it would take a directory that much else shares */
  SRT_SUGGEST_NEW_WIDE_PATH, /* such a directory is missing */
  SRT_SUGGEST_ODD_PATH,      /* the name cannot be shown as it is */
  SRT_SUGGEST_LOCAL_HOST,    /* this machine, or a special address */
} SrtSuggestion;

SrtSuggestion srt_suggest (SrtPolicy *policy, SrtViolation *violation, char **entry);
JsonNode *srt_path_to_entry (SrtPolicy *policy, const char *path);
JsonNode *srt_path_to_literal (const char *path);
gboolean srt_path_is_within (const char *path, const char *directory);
