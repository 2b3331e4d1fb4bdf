/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void
close_fd (int *fd)
{
  int saved = errno;

  if (*fd >= 0)
    close (*fd);
  *fd = -1;
  errno = saved;
}

int
steal_fd (int *fd)
{
  int stolen = *fd;

  *fd = -1;
  return stolen;
}

void
die (const char *format, ...)
{
  SrtMessage message;
  int code = errno;
  va_list args;

  va_start (args, format);
  vsnprintf (message.text, sizeof message.text, format, args);
  va_end (args);

  srt_message_send (SRT_CONTROL_FD, SRT_MESSAGE_FAILED, code, message.text, -1, 0);
  _exit (125);
}

void
die_of_obstacle (SrtObstacles obstacle)
{
  srt_message_send (SRT_CONTROL_FD, SRT_MESSAGE_OBSTACLE, obstacle, NULL, -1, 0);
  _exit (125);
}

void *
allocate (size_t size)
{
  void *memory = calloc (1, size);

  if (memory == NULL)
    die ("allocate memory");

  return memory;
}

void *
grow (void *array, size_t length, size_t item_size)
{
  if ((length & (length - 1)) == 0)
    array = reallocarray (array, length * 2 + 2, item_size);
  if (array == NULL)
    die ("allocate memory");

  memset ((char *) array + length * item_size, 0, 2 * item_size);
  return array;
}

int
open_resolved (int directory_fd, const char *path, int flags, uint64_t resolve)
{
  struct open_how how = { .flags = (unsigned) (flags | O_CLOEXEC), .resolve = resolve };

  return (int) syscall (SYS_openat2, directory_fd, path, &how, sizeof how);
}

int64_t
now_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (int64_t) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool
is_dot_or_dot_dot (const char *name)
{
  return strcmp (name, ".") == 0 || strcmp (name, "..") == 0;
}

bool
is_hung_up (int fd)
{
  struct pollfd state = { fd };

  return poll (&state, 1, 0) > 0 && (state.revents & POLLHUP) != 0;
}

FdName
fd_name (int fd)
{
  FdName name;

  snprintf (name.text, sizeof name.text, "self/fd/%d", fd);
  return name;
}
