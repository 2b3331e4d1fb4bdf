/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The few questions that the file map asks of the file system. */

#pragma once

#include <gio/gio.h>

typedef struct _SrtDirectory SrtDirectory;

SrtDirectory *srt_directory_open (const char *path, gboolean *obscured);
const char *srt_directory_next (SrtDirectory *self, GFileType *type);
void srt_directory_close (SrtDirectory *self);
gboolean srt_directory_may_hide_files (const char *path);

GFileType srt_path_query_type (const char *path, gboolean *refused);
char *srt_path_read_text (const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtDirectory, srt_directory_close)
