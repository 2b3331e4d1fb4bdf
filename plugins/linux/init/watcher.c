/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A mount on a name vanishes when a program outside replaces the file, as git and most editors
 * do, and a name that appears has none. This watches the parents and mounts again.
 *
 * It uses dnotify. With inotify, closing the instance would add milliseconds to every run, and a
 * user may have only 128 instances. */

#include "watcher.h"
#include "guards.h"
#include "mounts.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_INTERVAL_MS 100

static struct
{
  Guard **by_fd;
  size_t n_fds;
  bool started;
  bool must_poll;
} watcher;

static void check_directory (Guard *guard, bool recursive);

static size_t
format_path (const Guard *guard, char *path)
{
  size_t length = guard->parent->parent != NULL ? format_path (guard->parent, path) : 0;

  snprintf (path + length, PATH_MAX - length, "/%s", guard->name);
  return strlen (path);
}

__attribute__ ((noreturn)) static void
give_up (const Guard *guard, const char *before, const char *after)
{
  char path[PATH_MAX] = "/";
  int code = errno;

  if (guard->parent != NULL)
    format_path (guard, path);
  errno = code;
  die ("%s %s%s", before, path, after);
}

static void
stop_watching (Guard *guard)
{
  if (guard->watch_fd < 0)
    return;

  watcher.by_fd[guard->watch_fd] = NULL;
  close_fd (&guard->watch_fd);
  for (Guard *child = guard->literals; child != NULL; child = child->next)
    stop_watching (child);
}

static void
start_watching (Guard *guard, int parent_fd, const char *name)
{
  int fd = openat (parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  /* One that we may only pass through still leads to those beneath. */
  if (fd < 0 && errno == EACCES)
    fd = openat (parent_fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
    give_up (guard, "watch", " (the rules match in more directories than \"ulimit -Hn\" allows)");
  if (fd < 0)
    return;

  for (; watcher.n_fds <= (size_t) fd; watcher.n_fds++)
    watcher.by_fd = grow (watcher.by_fd, watcher.n_fds, sizeof (Guard *));
  watcher.by_fd[fd] = guard;
  guard->watch_fd = fd;

  check_directory (guard, false);
}

/* If the name changes again meanwhile, that brings another signal. */
static void
protect (Guard *guard, int parent_fd, const struct statx *info)
{
  bool hide = guard->kind == SRT_GUARD_HIDDEN;
  autoclose int fd = openat (parent_fd, guard->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  autoclose int target = -1;
  struct stat found;

  /* The command can lower our limit on descriptors, and must gain nothing by that. */
  if (fd < 0 && errno != ENOENT)
    give_up (guard, "protect", " again");
  if (fd < 0 || fstat (fd, &found) != 0 || found.st_ino != info->stx_ino)
    return;

  if (S_ISLNK (found.st_mode))
    {
      target = openat (parent_fd, guard->name, O_PATH | O_CLOEXEC);
      if (target < 0 || fstat (target, &found) != 0 ||
          (!S_ISCHR (found.st_mode) && !mounts_cover (target, hide)))
        give_up (guard, "protect what", " leads to, since it was changed from outside");
      hide = false;
    }

  if (!mounts_cover (fd, hide) && errno != ENOENT)
    give_up (guard, "protect", " again, since it was changed from outside");
}

static void
check_name (Guard *guard, int parent_fd, bool recursive)
{
  struct statx info;
  struct stat watched;
  uint64_t identity;
  bool is_guarded;

  if (statx (parent_fd, guard->name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
             STATX_TYPE | STATX_INO | STATX_CTIME, &info) != 0)
    {

      stop_watching (guard);
      return;
    }

  /* A link that was there at the start is pinned out of sight, and its target has a guard. */
  identity = info.stx_ino << 32 ^ info.stx_ctime.tv_nsec;
  if (S_ISLNK (info.stx_mode) && !watcher.started)
    guard->first_link = identity;

  is_guarded =
      guard->kind > (S_ISDIR (info.stx_mode) ? SRT_GUARD_EXCEPT_DIRECTORY : SRT_GUARD_NONE);
  if (is_guarded && (info.stx_attributes_mask & ~info.stx_attributes & STATX_ATTR_MOUNT_ROOT) &&
      !(S_ISLNK (info.stx_mode) && identity == guard->first_link))
    {
      stop_watching (guard);
      protect (guard, parent_fd, &info);
    }

  if (guard->literals == NULL)
    return;

  if (guard->watch_fd >= 0 && fstat (guard->watch_fd, &watched) == 0 &&
      watched.st_ino == info.stx_ino)
    {
      if (recursive)
        check_directory (guard, true);
    }
  else
    {
      stop_watching (guard);
      start_watching (guard, parent_fd, guard->name);
    }
}

static void
check_directory (Guard *guard, bool recursive)
{
  int fd = guard->watch_fd;

  /* It fires once, so a burst of changes costs few checks. Arming it first misses none. */
  if ((fcntl (fd, F_SETSIG, WATCHER_SIGNAL) != 0 ||
       fcntl (fd, F_NOTIFY, DN_CREATE | DN_DELETE) != 0) &&
      errno != EBADF)
    watcher.must_poll = true;

  for (Guard *child = guard->literals; child != NULL; child = child->next)
    check_name (child, fd, recursive);
}

void
watcher_start (void)
{
  if (guards_get_root ()->literals != NULL)
    start_watching (guards_get_root (), AT_FDCWD, "/");
  watcher.started = true;
}

void
watcher_check (int fd)
{
  if (fd < 0 && guards_get_root ()->watch_fd >= 0)
    check_directory (guards_get_root (), true);
  else if (fd >= 0 && (size_t) fd < watcher.n_fds && watcher.by_fd[fd] != NULL)
    check_directory (watcher.by_fd[fd], false);
}

int
watcher_get_interval (void)
{
  return watcher.must_poll ? POLL_INTERVAL_MS : -1;
}
