/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Unix sockets that have a path. Abstract ones belong to the network namespace, and need nothing.
 */

#include "broker-unix.h"
#include "broker-files.h"
#include "broker.h"
#include "guards.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#define PATH_OFFSET offsetof (struct sockaddr_un, sun_path)

/* A socket that the sandbox bound. Holding it open keeps its inode number from going to one of the
 * host's. */
typedef struct
{
  int fd;
  dev_t device;
  ino_t inode;
} OwnSocket;

static OwnSocket *own_sockets;
static size_t n_own_sockets;

int
address_read (Address *address, const Caller *caller)
{
  *address = (Address){ .bytes = { 0 }, .length = (socklen_t) caller->arguments[2] };
  if (address->length >= sizeof address->bytes)
    return EINVAL;

  return caller_read (caller, caller->arguments[1], address->bytes, address->length) ? 0 : EFAULT;
}

static const char *
get_path (const Address *address)
{
  bool has_path = address->any.sa_family == AF_UNIX && address->length <= sizeof address->local &&
                  address->bytes[PATH_OFFSET] != '\0';

  return has_path ? address->bytes + PATH_OFFSET : NULL;
}

/* @path is a part of an address, or a descriptor's name, so it fits. */
static void
set_path (Address *address, const char *path)
{
  address->length = PATH_OFFSET + strlen (path);
  memcpy (address->bytes + PATH_OFFSET, path, address->length - PATH_OFFSET);
  address->bytes[address->length] = '\0';
}

static bool
is_older (int fd, const struct timespec *moment)
{
  struct statx info;
  struct statx_timestamp made;

  if (statx (fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &info) != 0)
    return true;

  made = info.stx_mask & STATX_BTIME ? info.stx_btime : info.stx_mtime;
  return made.tv_sec != moment->tv_sec ? made.tv_sec < moment->tv_sec
                                       : made.tv_nsec < moment->tv_nsec;
}

/* A socket from before @not_before, which may be NULL, is not the one that was just bound. */
static void
remember (const Place *place, const struct timespec *not_before)
{
  autoclose int fd = openat (place->directory_fd, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  struct stat info;

  for (size_t i = n_own_sockets; i-- > 0;)
    {
      if (fstat (own_sockets[i].fd, &info) != 0 || info.st_nlink == 0)
        {
          close (own_sockets[i].fd);
          own_sockets[i] = own_sockets[--n_own_sockets];
        }
    }

  if (fd >= 0 && fstat (fd, &info) == 0 && S_ISSOCK (info.st_mode) &&
      (not_before == NULL || !is_older (fd, not_before)))
    {
      own_sockets = grow (own_sockets, n_own_sockets, sizeof *own_sockets);
      own_sockets[n_own_sockets++] = (OwnSocket){ steal_fd (&fd), info.st_dev, info.st_ino };
    }
}

static bool
is_own (const struct statx *info)
{
  for (size_t i = 0; i < n_own_sockets; i++)
    if (own_sockets[i].inode == info->stx_ino &&
        own_sockets[i].device == makedev (info->stx_dev_major, info->stx_dev_minor))
      return true;

  return false;
}

int
broker_handle_bind (Caller *caller, SrtPlanFlags flags)
{
  autoplace Place place = PLACE_INIT;
  autoclose int fd = -1;
  autoclose int start = -1;
  struct timespec before;
  Address address;
  int answer;

  if (address_read (&address, caller) != 0 || get_path (&address) == NULL)
    return ANSWER_CONTINUE;

  fd = caller_copy_fd (caller, (int) caller->arguments[0]);
  if (fd < 0)
    return errno;

  /* It is made here even where names are not guarded, so as to know it later. */
  answer = place_find (&place, caller, AT_FDCWD, get_path (&address), false, 0);
  answer = broker_check_creation (caller, &place, answer, S_IFREG, flags | SRT_PLAN_GUARD);
  if (answer != 0)
    return answer == EEXIST ? EADDRINUSE : answer;

  /* getsockname() gives back the path as it was written, and servers pass that to their clients.
   * Looking it up again finds the same directory, since a guarded command can make no name
   * meanwhile. */
  if (place.through_proc)
    {
      if (strlen (place.name) > sizeof address.local.sun_path)
        return ENAMETOOLONG;
      set_path (&address, place.name);
    }
  else
    start = caller_open_fd (caller, AT_FDCWD);

  clock_gettime (CLOCK_REALTIME_COARSE, &before);

  /* A working directory that may not be entered matters only to a relative path. */
  if ((fchdir (place.through_proc ? place.directory_fd : start) != 0 &&
       get_path (&address)[0] != '/') ||
      bind (fd, &address.any, address.length) != 0)
    return errno;

  /* Where names are not guarded, the command can have moved one of the host's there by now. */
  remember (&place, flags & SRT_PLAN_GUARD ? NULL : &before);
  return 0;
}

static bool
is_listed (const char *path)
{
  autoset GuardSet guards = guard_set_for_directory (path);

  return guard_set_allows_sockets (&guards);
}

int
broker_vet_unix_address (Caller *caller, Address *address, int *path_fd, SrtPlanFlags flags)
{
  autoplace Place place = PLACE_INIT;
  char path[PATH_MAX];
  int error;

  if (get_path (address) == NULL)
    return 0;

  error = place_find (&place, caller, AT_FDCWD, get_path (address), true, 0);
  if (error != 0 || place.fd < 0)
    return error != 0 ? error : ENOENT;
  if (!S_ISSOCK (place.info.stx_mode))
    return ECONNREFUSED;

  if ((flags & SRT_PLAN_ALL_UNIX_SOCKETS) == 0 && !is_own (&place.info))
    {
      if (!fd_get_path (place.fd, path))
        return EPERM;
      if (!is_listed (path))
        {
          broker_report (SRT_MESSAGE_SOCKET_REFUSED, path);
          return EPERM;
        }
    }

  *path_fd = steal_fd (&place.fd);
  set_path (address, fd_name (*path_fd).text);
  return 0;
}
