/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "streak.h"
#include "guards.h"
#include "util.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

/* What happens outside, such as a rename of the directory, goes unseen for at most this long. */
#define LIFETIME_MS 20

static struct
{
  int directory_fd;
  pid_t tid;
  int64_t began;
  char parent[PATH_MAX]; /* as the caller wrote it, with its last slash */
  struct statx identity;
  GuardSet guards;
} streak = { .directory_fd = -1 };

static const char *
last_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

void
streak_end (void)
{
  close_fd (&streak.directory_fd);
  guard_set_clear (&streak.guards);
}

void
streak_begin (const Caller *caller, const char *path, Place *place)
{
  streak_end ();
  if (place->through_proc || !fd_get_path (place->directory_fd, streak.parent) ||
      statx (place->directory_fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &streak.identity) !=
          0)
    return;

  streak.guards = guard_set_for_directory (streak.parent);
  snprintf (streak.parent, sizeof streak.parent, "%.*s", (int) (last_name (path) - path), path);
  streak.directory_fd = steal_fd (&place->directory_fd);
  streak.tid = caller->tid;
  streak.began = now_ms ();
}

/* The same words may lead elsewhere by now, after a chdir() or a close(). */
static bool
leads_to_same_directory (Caller *caller, int start_fd)
{
  char path[PATH_MAX + 64];
  struct statx found;

  if (streak.parent[0] == '/')
    snprintf (path, sizeof path, "%s", streak.parent);
  else if (start_fd == AT_FDCWD)
    snprintf (path, sizeof path, "%d/cwd/%s", caller_get_proc_id (caller), streak.parent);
  else
    snprintf (path, sizeof path, "%d/fd/%d/%s", caller_get_proc_id (caller), start_fd,
              streak.parent);

  return statx (get_proc_fd (), path, AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID, &found) == 0 &&
         found.stx_ino == streak.identity.stx_ino &&
         found.stx_mnt_id == streak.identity.stx_mnt_id &&
         found.stx_dev_minor == streak.identity.stx_dev_minor;
}

int
streak_continue (Caller *caller, int start_fd, const char *path, const char **name)
{
  autoset GuardSet guards = { 0 };
  size_t length;

  *name = last_name (path);
  length = (size_t) (*name - path);
  if (streak.directory_fd < 0 || caller->tid != streak.tid ||
      now_ms () - streak.began >= LIFETIME_MS || strlen (streak.parent) != length ||
      memcmp (streak.parent, path, length) != 0)
    return -1;

  guards = guard_set_step (&streak.guards, *name);
  return !guard_set_refuses (&guards, S_IFREG) && leads_to_same_directory (caller, start_fd)
             ? streak.directory_fd
             : -1;
}
