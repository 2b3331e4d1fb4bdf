/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "place.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAX_LINKS 40
#define PROC_ROOT_INODE 1
#define WANTED (STATX_TYPE | STATX_MODE | STATX_UID | STATX_SIZE | STATX_INO | STATX_MNT_ID)

typedef struct
{
  uint64_t id;
  bool known;
  bool read_only;
  bool is_proc;
} MountFacts;

/* statfs() is a round trip on a network file system. */
static MountFacts mount_cache[32];

void
place_clear (Place *place)
{
  close_fd (&place->directory_fd);
  close_fd (&place->fd);
}

static bool
examine (int fd, struct statx *info)
{
  return statx (fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, WANTED, info) == 0;
}

static void
move_to (Place *place, int fd)
{
  close_fd (&place->directory_fd);
  place->directory_fd = fd;
}

/* Learns about the parent's mount. A directory that was passed in from outside lies on one of the
 * host's, where no rule holds, so it is exchanged for the same directory in the sandbox. */
static int
settle_directory (Place *place)
{
  struct statx given, ours;
  struct statfs system;
  MountFacts *facts;
  char path[PATH_MAX];

  if (!examine (place->directory_fd, &given))
    return errno;
  if (!S_ISDIR (given.stx_mode))
    return ENOTDIR;

  facts = &mount_cache[given.stx_mnt_id % N_ELEMENTS (mount_cache)];
  if (!facts->known || facts->id != given.stx_mnt_id)
    {
      if (!fd_get_path (place->directory_fd, path))
        return errno;

      move_to (place, open_resolved (AT_FDCWD, path, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS));
      if (place->directory_fd < 0 || !examine (place->directory_fd, &ours) ||
          fstatfs (place->directory_fd, &system) != 0)
        return errno;
      if (ours.stx_ino != given.stx_ino)
        return EACCES;

      facts = &mount_cache[ours.stx_mnt_id % N_ELEMENTS (mount_cache)];
      *facts = (MountFacts){ ours.stx_mnt_id, true, (system.f_flags & ST_RDONLY) != 0,
                             system.f_type == PROC_SUPER_MAGIC };
    }

  place->read_only = facts->read_only;
  place->in_proc = facts->is_proc;
  return 0;
}

/* Opens place->name without following it. */
static int
open_name (Place *place)
{
  close_fd (&place->fd);
  place->fd = openat (place->directory_fd, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (place->fd < 0)
    return errno == ENOENT ? 0 : errno;

  return examine (place->fd, &place->info) ? 0 : errno;
}

/* Splits off the last name, and lets the kernel find its parent. */
static int
find_quickly (Place *place, int start, const char *path, uint64_t resolve)
{
  size_t end = strlen (path), begin;
  char parent[PATH_MAX + 1];
  int error;

  while (end > 0 && path[end - 1] == '/')
    end--;
  for (begin = end; begin > 0 && path[begin - 1] != '/';)
    begin--;

  place->wants_directory = path[end] == '/';
  snprintf (place->name, sizeof place->name, "%.*s", end > 0 ? (int) (end - begin) : 1,
            end > 0 ? path + begin : ".");
  snprintf (parent, sizeof parent, "%.*s.", end > 0 ? (int) begin : 1, path);

  move_to (place, open_resolved (start, parent, O_PATH, resolve | RESOLVE_NO_MAGICLINKS));
  error = place->directory_fd >= 0 ? settle_directory (place) : errno;

  return error != 0 ? error : open_name (place);
}

/* A link such as /proc/7/fd/3 leads to a file, not to a path. The kernel would let us through our
 * own, which are closed to the caller. */
static int
follow_magic_link (Place *place)
{
  char path[PATH_MAX];

  if (!fd_get_path (place->directory_fd, path) ||
      strncmp (path, "/proc/", strlen ("/proc/")) != 0 ||
      is_own_proc_id ((pid_t) strtol (path + strlen ("/proc/"), NULL, 10)))
    return EACCES;

  close_fd (&place->fd);
  place->fd = openat (place->directory_fd, place->name, O_PATH | O_CLOEXEC);

  return place->fd >= 0 && examine (place->fd, &place->info) ? 0 : errno;
}

/* Puts the target of the link at @place in @target, or follows it and leaves @target empty. */
static int
read_link (Place *place, Caller *caller, char *target)
{
  struct statx parent;
  ssize_t length;

  target[0] = '\0';
  if (!examine (place->directory_fd, &parent))
    return errno;

  place->through_proc |= place->in_proc;
  if (place->in_proc && parent.stx_ino != PROC_ROOT_INODE)
    return follow_magic_link (place);

  if (place->in_proc &&
      (strcmp (place->name, "self") == 0 || strcmp (place->name, "thread-self") == 0))
    {
      long process = caller_get_status (caller, "\nTgid:", 10);

      if (place->name[0] == 's')
        snprintf (target, PATH_MAX, "%ld", process);
      else
        snprintf (target, PATH_MAX, "%ld/task/%d", process, caller_get_proc_id (caller));
      return 0;
    }

  /* fs.protected_symlinks: another user's link in a directory such as /tmp. */
  if ((parent.stx_mode & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH) &&
      place->info.stx_uid != geteuid () && place->info.stx_uid != parent.stx_uid)
    return EACCES;

  length = readlinkat (place->fd, "", target, PATH_MAX - 1);
  if (length <= 0)
    return length < 0 ? errno : ENOENT;

  target[length] = '\0';
  return 0;
}

/* Moves the first name of @rest into place->name. Returns whether it was the last. */
static bool
take_name (Place *place, char *rest)
{
  const char *name = rest + strspn (rest, "/");
  size_t length = strcspn (name, "/");

  snprintf (place->name, sizeof place->name, "%.*s", length > 0 ? (int) length : 1,
            length > 0 ? name : ".");
  memmove (rest, name + length, strlen (name + length) + 1);
  place->wants_directory = rest[0] == '/';

  return rest[strspn (rest, "/")] == '\0';
}

static bool
prepend (char *rest, size_t size, const char *text)
{
  size_t length = strlen (text);

  if (length + strlen (rest) >= size)
    return false;

  memmove (rest + length, rest, strlen (rest) + 1);
  memcpy (rest, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
  return true;
}

static int
find_stepwise (Place *place, Caller *caller, int start, const char *path, bool follow)
{
  char rest[2 * PATH_MAX], target[PATH_MAX];
  int n_links = 0, error = 0;

  snprintf (rest, sizeof rest, "%s", path);
  move_to (place,
           path[0] == '/' ? open ("/", O_PATH | O_CLOEXEC) : fcntl (start, F_DUPFD_CLOEXEC, 0));

  while (error == 0)
    {
      bool last = take_name (place, rest);

      error = settle_directory (place);
      if (error == 0)
        error = open_name (place);

      target[0] = '\0';
      if (error == 0 && place->fd >= 0 && S_ISLNK (place->info.stx_mode) && (follow || !last))
        error = ++n_links > MAX_LINKS ? ELOOP : read_link (place, caller, target);

      if (error != 0)
        break;
      if (target[0] == '/')
        move_to (place, open ("/", O_PATH | O_CLOEXEC));

      if (target[0] != '\0')
        error = prepend (rest, sizeof rest, target) ? 0 : ENAMETOOLONG;
      else if (last)
        return 0;
      else if (place->fd < 0)
        error = ENOENT;
      else
        move_to (place, steal_fd (&place->fd));
    }

  close_fd (&place->fd);
  if (strlen (place->name) + strlen (rest) < sizeof place->name)
    memcpy (place->name + strlen (place->name), rest, strlen (rest) + 1);
  return error;
}

/* Going step by step knows nothing of openat2()'s restrictions, so here a last link is followed
 * by asking the kernel for the path that it makes. */
static int
find_restricted (Place *place, int start, const char *path, bool follow, uint64_t resolve)
{
  char whole[2 * PATH_MAX], target[PATH_MAX];

  snprintf (whole, sizeof whole, "%s", path);
  for (int n_links = 0; n_links < MAX_LINKS && strlen (whole) < PATH_MAX; n_links++)
    {
      int error = find_quickly (place, start, whole, resolve);
      char *slash = strrchr (whole, '/');
      ssize_t length;

      if (error != 0 || place->fd < 0 || !follow || !S_ISLNK (place->info.stx_mode))
        return error;
      if ((resolve & RESOLVE_NO_SYMLINKS) || place->in_proc || place->wants_directory ||
          place->info.stx_uid != geteuid () ||
          (length = readlinkat (place->fd, "", target, sizeof target - 1)) <= 0)
        break;

      target[length] = '\0';
      memcpy (slash != NULL && target[0] != '/' ? slash + 1 : whole, target, length + 1);
    }

  return ELOOP;
}

int
place_find (Place *place,
            Caller *caller,
            int start_fd,
            const char *path,
            bool follow,
            uint64_t resolve)
{
  autoclose int start = -1;
  bool is_link;
  int error;

  place->through_proc = false;
  if (path[0] == '\0')
    return ENOENT;
  if ((path[0] != '/' || resolve != 0) && (start = caller_open_fd (caller, start_fd)) < 0)
    return errno;

  if (resolve != 0)
    return find_restricted (place, start, path, follow, resolve);

  error = find_quickly (place, start, path, 0);
  is_link = error == 0 && follow && place->fd >= 0 && S_ISLNK (place->info.stx_mode);

  if (error == 0 && !is_link && !place->in_proc)
    return error;

  return find_stepwise (place, caller, start, path, follow);
}

bool
place_find_own_name (Place *place, Caller *caller)
{
  struct statx given = place->info;
  char path[PATH_MAX];

  return S_ISREG (given.stx_mode) && fd_get_path (place->fd, path) &&
         place_find (place, caller, AT_FDCWD, path, false, 0) == 0 && place->fd >= 0 &&
         place->info.stx_ino == given.stx_ino && place->info.stx_mnt_id == given.stx_mnt_id;
}

bool
place_is_read_only (const Place *place)
{
  struct statfs system;

  if (place->fd >= 0 && (place->info.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 &&
      fstatfs (place->fd, &system) == 0)
    return (system.f_flags & ST_RDONLY) != 0;

  return place->read_only;
}

bool
place_looks_hidden (const Place *place)
{
  struct statx info = place->info;

  if (place->fd < 0 && (place->directory_fd < 0 || !examine (place->directory_fd, &info)))
    return false;

  /* Where bwrap makes the mounts, a file is hidden under a device. */
  return (info.stx_mode & S_IRUSR) == 0 || (S_ISCHR (info.stx_mode) && !place->read_only);
}

bool
place_get_path (const Place *place, char *path)
{
  size_t length;

  if (place->directory_fd < 0 || !fd_get_path (place->directory_fd, path))
    return false;

  length = path[1] != '\0' ? strlen (path) : 0;
  return snprintf (path + length, PATH_MAX - length, "/%s", place->name) <
         (int) (PATH_MAX - length);
}
