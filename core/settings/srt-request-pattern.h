/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-host-set.h"

/* "host/path-glob" */
typedef struct
{
  SrtHostPattern host;
  SrtHostSet *matcher; /* of that one pattern */
  char *glob;
} SrtRequestPattern;

SrtRequestPattern *srt_request_pattern_parse (const char *entry, GError **error);
void srt_request_pattern_free (SrtRequestPattern *self);
char *srt_request_pattern_format (const char *host, guint16 port, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtRequestPattern, srt_request_pattern_free)
