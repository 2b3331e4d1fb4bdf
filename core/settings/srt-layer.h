/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-json-reader.h"
#include "srt-settings.h"

/* One document, or one option, on its way into the settings. */
typedef struct
{
  SrtSettings *settings;
  SrtJson *json;    /* NULL for an option */
  const char *name; /* owned by the settings */
  SrtTrust trust;
  guint n_warnings;
  GError **error;
} SrtLayer;

gboolean srt_layer_fail (SrtLayer *self, JsonNode *node, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void srt_layer_warn (SrtLayer *self, JsonNode *node, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean srt_layer_find_key (SrtLayer *self,
                             const SrtKey *parent,
                             const char *name,
                             JsonNode *node,
                             const SrtKey **key);

GPtrArray *srt_layer_read_items (SrtLayer *self, const SrtKey *key, JsonNode *node);
