/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the searches for protected names share. */

#pragma once

#include "srt-path-tree.h"

typedef struct
{
  SrtPathNode *root;
  gboolean allow_git_config;
  GHashTable *done;     /* git directories and configuration files */
  GHashTable *searched; /* a top's path to itself */
} Search;

extern const SrtRule srt_protected_unlistable;

SrtPathNode *srt_protect (SrtPathNode *directory, const char *path, const SrtRule *rule);
void srt_protect_links_in (SrtPathNode *directory, const SrtRule *rule, guint depth);

/* Lists the entries of one type. A directory that cannot be listed is protected whole. */
GStrv srt_protect_list (SrtPathNode *node, GFileType wanted);
