/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  SRT_GIT_PATH_INCLUDE, /* more configuration, from the directory of the file */
  SRT_GIT_PATH_HOOKS,   /* core.hooksPath, from the top of the working tree */
} SrtGitPathKind;

typedef void (*SrtGitPathFunc) (SrtGitPathKind kind, const char *path, gpointer user_data);

void srt_git_config_foreach_path (const char *text, SrtGitPathFunc func, gpointer user_data);
