/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  SRT_SECCOMP_ALWAYS = 0,
  SRT_SECCOMP_NO_UNIX_SOCKETS = 1 << 0,
  SRT_SECCOMP_NO_NAMESPACES = 1 << 1,
  SRT_SECCOMP_SHARED_GROUP = 1 << 2, /* the process group has members outside the sandbox */
  SRT_SECCOMP_NO_GROUP_SIGNAL = 1 << 3,
  SRT_SECCOMP_BROKER = 1 << 4,
  SRT_SECCOMP_TRAP_GROUP_SIGNAL = 1 << 5,
  SRT_SECCOMP_TRAP_WRITES = 1 << 6,
  SRT_SECCOMP_TRAP_READS = 1 << 7,
  SRT_SECCOMP_NO_UNIX_DATAGRAMS = 1 << 8,
} SrtSeccompFlags;

typedef struct
{
  gconstpointer data;
  gsize size;
} SrtBlob;

typedef struct
{
  SrtBlob code;  /* BPF */
  SrtBlob calls; /* SrtCall items: those that it traps */
} SrtSeccompProgram;

guint32 srt_seccomp_get_arch (void);

const SrtSeccompProgram *srt_seccomp_get_program (SrtSeccompFlags flags, GError **error);
char *srt_seccomp_describe (SrtSeccompFlags flags);
