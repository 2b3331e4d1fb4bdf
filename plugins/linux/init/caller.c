/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "caller.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Since Linux 6.9 */
#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

/* A path is read in pieces that lie within one page, since the next may not be mapped. */
#define PATH_PIECE 256

static struct
{
  int fd;
  bool is_hosts;
  pid_t own_ids[2];
  size_t n_own_ids;

  /* The last caller's status file. Reading it fails once that thread has gone. */
  pid_t status_tid;
  int status_fd;
} proc = { .fd = -1, .status_fd = -1 };

int
get_proc_fd (void)
{
  return proc.fd;
}

bool
fd_get_path (int fd, char *path)
{
  FdName name = fd_name (fd);
  ssize_t length = readlinkat (proc.fd, name.text, path, PATH_MAX - 1);

  if (length <= 0)
    return false;

  path[length] = '\0';
  errno = ENAMETOOLONG;
  return length < PATH_MAX - 1 && path[0] == '/';
}

static long
read_field (int fd, const char *field, int base)
{
  char text[512];
  ssize_t length = fd >= 0 ? pread (fd, text, sizeof text - 1, 0) : -1;
  const char *found;

  if (length < 0)
    return -1;

  text[length] = '\0';
  found = strstr (text, field);
  errno = ENOSYS;
  return found != NULL ? strtol (found + strlen (field), NULL, base) : -1;
}

static pid_t
find_in_proc (pid_t tid)
{
  autoclose int pidfd = -1;
  autoclose int info = -1;
  char name[32];

  if (!proc.is_hosts)
    return tid;

  pidfd = (int) syscall (SYS_pidfd_open, tid, PIDFD_THREAD);
  if (pidfd < 0)
    return -1;

  snprintf (name, sizeof name, "self/fdinfo/%d", pidfd);
  info = openat (proc.fd, name, O_RDONLY | O_CLOEXEC);
  return (pid_t) read_field (info, "\nPid:", 10);
}

bool
callers_init (int proc_fd, bool host_proc)
{
  proc.fd = proc_fd;
  proc.is_hosts = host_proc;

  return proc_fd >= 0 && find_in_proc (getpid ()) > 0;
}

void
register_own_thread (void)
{
  errno = ENOSPC;
  if (proc.n_own_ids == N_ELEMENTS (proc.own_ids) ||
      (proc.own_ids[proc.n_own_ids++] = find_in_proc (gettid ())) <= 0)
    die ("find srt-init in /proc");
}

bool
is_own_proc_id (pid_t id)
{
  return id == proc.own_ids[0] || id == proc.own_ids[1];
}

pid_t
caller_get_proc_id (Caller *caller)
{
  if (caller->proc_id == 0)
    caller->proc_id = find_in_proc (caller->tid);

  return caller->proc_id;
}

uint64_t
caller_argument (const Caller *caller, uint8_t position, uint64_t fallback)
{
  return position > 0 ? caller->arguments[position - 1] : fallback;
}

bool
caller_read (const Caller *caller, uint64_t address, void *buffer, size_t size)
{
  struct iovec local = { buffer, size };
  struct iovec remote = { (void *) (uintptr_t) address, size };

  return process_vm_readv (caller->tid, &local, 1, &remote, 1, 0) == (ssize_t) size;
}

bool
caller_read_path (const Caller *caller, uint64_t address, char *path)
{
  size_t length = 0;

  while (length < PATH_MAX)
    {
      size_t size = 4096 - (address + length) % 4096;

      if (size > PATH_PIECE)
        size = PATH_PIECE;
      if (size > PATH_MAX - length)
        size = PATH_MAX - length;
      if (!caller_read (caller, address + length, path + length, size))
        return false;
      if (memchr (path + length, '\0', size) != NULL)
        return true;
      length += size;
    }

  return false;
}

int
caller_open_fd (Caller *caller, int fd)
{
  char name[48];
  int opened;

  if (fd == AT_FDCWD)
    snprintf (name, sizeof name, "%d/cwd", caller_get_proc_id (caller));
  else
    snprintf (name, sizeof name, "%d/fd/%d", caller_get_proc_id (caller), fd);

  opened = openat (proc.fd, name, O_PATH | O_CLOEXEC);
  if (opened < 0 && errno == ENOENT)
    errno = EBADF;

  return opened;
}

long
caller_get_status (Caller *caller, const char *field, int base)
{
  long value = proc.status_tid == caller->tid ? read_field (proc.status_fd, field, base) : -1;
  char name[32];

  if (value >= 0)
    return value;

  snprintf (name, sizeof name, "%d/status", caller_get_proc_id (caller));
  close_fd (&proc.status_fd);
  proc.status_fd = openat (proc.fd, name, O_RDONLY | O_CLOEXEC);
  proc.status_tid = caller->tid;

  return read_field (proc.status_fd, field, base);
}

int
caller_copy_fd (Caller *caller, int fd)
{
  autoclose int pidfd = (int) syscall (SYS_pidfd_open, caller->tid, PIDFD_THREAD);

  if (pidfd < 0 && errno == EINVAL)
    pidfd = (int) syscall (SYS_pidfd_open, caller_get_status (caller, "\nTgid:", 10), 0);

  return pidfd >= 0 ? (int) syscall (SYS_pidfd_getfd, pidfd, fd, 0) : -1;
}

bool
caller_adopt_umask (Caller *caller)
{
  long mask = caller_get_status (caller, "\nUmask:", 8);

  if (mask >= 0)
    umask ((mode_t) mask);

  return mask >= 0;
}
