/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

char *srt_module_get_library_directory (void);
char *srt_module_build_filename (const char *directory, const char *name);
gboolean srt_module_check (const char *path, GError **error);
gpointer srt_module_load_symbol (const char *path, const char *symbol, GError **error);
