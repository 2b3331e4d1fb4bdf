/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a file map into an ordered list of mounts. This looks at no file system. */

#pragma once

#include "srt-protocol.h"

#include <sandbox-runtime.h>

#define SRT_PRIVATE_TMPDIR "/dev/srt/tmp"
#define SRT_GIVEN_FILES "/dev/srt/files"

/* A path of the file map. */
typedef struct
{
  const char *path;
  GFileType type;
  SrtAccess access;
  SrtPathFlags flags;
  const char *link_target;
} SrtPlace;

/* Something that the backend puts in, whatever the map says. */
typedef struct
{
  const char *path;
  GFileType type;
  SrtMountKind kind; /* SRT_MOUNT_TEXT is left out where the map hides the path */
  const char *source;
  GBytes *given; /* for SRT_MOUNT_TEXT, in place of source: shown even if it is itself hidden */
} SrtAddition;

typedef struct
{
  const SrtPlace *places; /* in the file map's order */
  gsize n_places;
  SrtPlace working_directory; /* shown even below /dev/shm, unless its access is NONE */
  const SrtAddition *additions;
  gsize n_additions;
  const char *const *kernel_files; /* to make read-only; may be NULL */
  gboolean private_tmp;            /* the map has /tmp as hidden */
  gboolean private_tmpdir;         /* make SRT_PRIVATE_TMPDIR */

  /* Cover a part of the host's /proc and /sys. The kernel then lets no nested namespace mount new
   * ones, which root could write. */
  gboolean spoil_kernel_trees;
} SrtMountFacts;

typedef struct
{
  SrtMountKind kind;
  char *path;
  char *source; /* the second string of SrtMountKind, or NULL */
  GBytes *text; /* for SRT_MOUNT_TEXT, in its place */

} SrtMount;

GArray *srt_mount_plan_new (const SrtMountFacts *facts, GError **error);
char *srt_mount_plan_to_string (GArray *mounts);
