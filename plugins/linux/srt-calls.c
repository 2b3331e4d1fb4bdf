/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-calls.h"

#include <fcntl.h>

#define FILES SRT_SECCOMP_TRAP_WRITES
#define READS SRT_SECCOMP_TRAP_READS
#define NO_FOLLOW .fixed_flags = AT_SYMLINK_NOFOLLOW

/* Positions in an SrtCall count from 1, and in a test from 0. An open that can write is trapped
 * by the flags that say so; see also add_trap(). */
/* clang-format off */
const SrtTrap srt_traps[] = {
  { "open",         FILES, { SRT_CALL_OPEN, .path = 1, .flags = 2, .mode = 3 } },
  { "openat",       FILES, { SRT_CALL_OPEN, .start = 1, .path = 2, .flags = 3, .mode = 4 } },
  { "openat2",      FILES, { SRT_CALL_OPEN_HOW, .start = 1, .path = 2 } },
  { "creat",        FILES, { SRT_CALL_OPEN, .path = 1, .mode = 2,
                             .fixed_flags = O_CREAT | O_WRONLY | O_TRUNC } },
  { "execve",       READS, { SRT_CALL_OPEN, .path = 1, .fixed_flags = O_RDONLY } },

  { "mkdir",        FILES, { SRT_CALL_MKDIR, .path = 1, .mode = 2 } },
  { "mkdirat",      FILES, { SRT_CALL_MKDIR, .start = 1, .path = 2, .mode = 3 } },
  { "mknod",        FILES, { SRT_CALL_MKNOD, .path = 1, .mode = 2 } },
  { "mknodat",      FILES, { SRT_CALL_MKNOD, .start = 1, .path = 2, .mode = 3 } },
  { "symlink",      FILES, { SRT_CALL_SYMLINK, .path = 2 } },
  { "symlinkat",    FILES, { SRT_CALL_SYMLINK, .start = 2, .path = 3 } },
  { "link",         FILES, { SRT_CALL_LINK, .path = 1, .second_path = 2 } },
  { "linkat",       FILES, { SRT_CALL_LINK, .start = 1, .path = 2,
                             .second_start = 3, .second_path = 4, .flags = 5 } },
  { "rename",       FILES, { SRT_CALL_RENAME, .path = 1, .second_path = 2 } },
  { "renameat",     FILES, { SRT_CALL_RENAME, .start = 1, .path = 2,
                             .second_start = 3, .second_path = 4 } },
  { "renameat2",    FILES, { SRT_CALL_RENAME, .start = 1, .path = 2,
                             .second_start = 3, .second_path = 4, .flags = 5 } },

  { "unlink",       FILES, { SRT_CALL_REMOVE, .path = 1 } },
  { "unlinkat",     FILES, { SRT_CALL_REMOVE, .start = 1, .path = 2 } },
  { "rmdir",        FILES, { SRT_CALL_REMOVE, .path = 1 } },
  { "truncate",     FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "truncate64",   FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "chmod",        FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "fchmodat",     FILES, { SRT_CALL_CHANGE, .start = 1, .path = 2 } },
  { "chown",        FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "lchown",       FILES, { SRT_CALL_CHANGE, .path = 1, NO_FOLLOW } },
  { "fchownat",     FILES, { SRT_CALL_CHANGE, .start = 1, .path = 2, .flags = 5 } },
  { "setxattr",     FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "removexattr",  FILES, { SRT_CALL_CHANGE, .path = 1 } },
  { "utimensat",    FILES, { SRT_CALL_CHANGE, .start = 1, .path = 2, .flags = 4 },
                           { 1, SCMP_CMP_NE, 0 } },

  { "umask",        FILES, { SRT_CALL_UMASK } },
  
  { "bind",         SRT_SECCOMP_BROKER, { SRT_CALL_BIND } },
  { "connect",      SRT_SECCOMP_BROKER, { SRT_CALL_CONNECT } },
  { "kill",         SRT_SECCOMP_TRAP_GROUP_SIGNAL, { SRT_CALL_SIGNAL_GROUP }, INT_IS (0, 0) },
};
/* clang-format on */

const gsize srt_n_traps = G_N_ELEMENTS (srt_traps);
