/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-path-tree.h"

/* A denyWrite glob, which also covers files that appear later. */
typedef struct
{
  char *pattern; /* absolute, in the form of srt-glob.h */
  const SrtRule *rule;
} SrtWriteGlob;

struct _SrtFileMap
{
  GObject parent_instance;

  SrtPolicy *policy; /* owns the rules */
  SrtPathNode *root;
  SrtPathNode *working_directory;
  GArray *write_globs;  /* SrtWriteGlob */
  GPtrArray *warnings;  /* every rule that does not do what it says */
  GPtrArray *surprises; /* those of them that deserve a word at each run */
};

/* Stands in denyRead on /tmp when the sandbox has its own. */
extern const SrtRule srt_file_map_private_tmp;

SrtFileMap *srt_file_map_new (SrtPolicy *policy,
                              const char *directory,
                              GPtrArray *own_files,
                              GPtrArray *secret_files);
