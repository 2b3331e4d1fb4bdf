/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Paths and globs here have no leading "/" and no query. */

char *srt_url_path_normalize (const char *path);
const char *srt_url_path_find_fault (const char *path);
char *srt_url_path_to_glob (const char *path);
gboolean srt_url_path_surely_matches (const char *glob, const char *path);
gboolean srt_url_path_may_be_within (const char *glob, const char *path);
