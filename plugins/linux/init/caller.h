/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The thread that is waiting for the broker's answer. All that is read from it is untrusted and
 * may change at any moment, so it is read once. */

#pragma once

#include "srt-protocol.h"

#include <linux/seccomp.h>

typedef struct
{
  pid_t tid;
  pid_t proc_id; /* its number in /proc, which may be the host's; 0 until it is needed */
  uint64_t id;   /* of the notification */
  const __u64 *arguments;
  const SrtCall *call;
} Caller;

/* @proc_fd is kept. Returns false if callers cannot be found in that /proc. */
bool callers_init (int proc_fd, bool host_proc);

/* Whether @id in /proc is one of srt-init's own threads; and, from each of them, to say so. */
bool is_own_proc_id (pid_t id);
void register_own_thread (void);

/* The argument that the call's description puts at @position, or @fallback if it has none. */
uint64_t caller_argument (const Caller *caller, uint8_t position, uint64_t fallback);

bool caller_read (const Caller *caller, uint64_t address, void *buffer, size_t size);
bool caller_read_path (const Caller *caller, uint64_t address, char *path);

/* An O_PATH descriptor for the caller's @fd, which may be AT_FDCWD. */
int caller_open_fd (Caller *caller, int fd);

/* The very file that the caller has open as @fd. */
int caller_copy_fd (Caller *caller, int fd);

/* A number from its status file, such as "\nTgid:"; negative on failure. */
long caller_get_status (Caller *caller, const char *field, int base);
pid_t caller_get_proc_id (Caller *caller);

/* Makes the caller's umask ours. */
bool caller_adopt_umask (Caller *caller);

int get_proc_fd (void);

/* Fills @path, of PATH_MAX bytes, with where @fd is in the sandbox. */
bool fd_get_path (int fd, char *path);
