/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>

#define SRT_JSON_MAX_SIZE ((gsize) 8 * 1024 * 1024)
#define SRT_JSON_MAX_DEPTH 32
#define SRT_JSON_MAX_ENTRIES 100000 /* in one list or object */
#define SRT_JSON_MAX_VALUES 500000  /* in all, which bounds the memory */

/* Both count from 1. A column is a character. */
typedef struct
{
  guint line;
  guint column;
} SrtPosition;

typedef struct _SrtJson SrtJson;

SrtJson *srt_json_parse (GBytes *data, const char *name, GError **error);
void srt_json_free (SrtJson *self);
JsonNode *srt_json_get_root (SrtJson *self);
SrtPosition srt_json_locate (SrtJson *self, JsonNode *node);
SrtPosition srt_json_locate_key (SrtJson *self, JsonNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtJson, srt_json_free)
