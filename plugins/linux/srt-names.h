/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

typedef struct _SrtNames SrtNames;

SrtNames *srt_names_new (GMainContext *context, int fd);
char *srt_names_get_host (SrtNames *self, const char *address);
void srt_names_free (SrtNames *self);
