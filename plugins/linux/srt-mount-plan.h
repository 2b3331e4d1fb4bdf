/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a file map into an ordered list of mounts. This looks at no file system. */

#pragma once

#include "srt-protocol.h"

#include <sandbox-runtime.h>

#define SRT_PRIVATE_TMPDIR "/dev/srt/tmp"

/* A path of the file map. */
typedef struct
{
  const char *path;
  GFileType type;
  SrtAccess access;
  SrtPathFlags flags;
  const char *link_target;
} SrtPlace;

typedef struct
{
  const SrtPlace *places; /* in the file map's order */
  gsize n_places;
  SrtPlace working_directory;
  gboolean private_tmpdir; /* make SRT_PRIVATE_TMPDIR */

  const char *console;             /* a terminal to show as /dev/console, or NULL */
  const char *const *proc_entries; /* what to make read-only in /proc, or NULL */
} SrtMountFacts;

typedef struct
{
  SrtMountKind kind;
  char *path;
  char *source; /* what a link or a device leads to, if that is not the same path */
} SrtMount;

GArray *srt_mount_plan_new (const SrtMountFacts *facts, GError **error);
char *srt_mount_plan_to_string (GArray *mounts);
