/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  SRT_SECCOMP_ALWAYS = 0,
  SRT_SECCOMP_NO_UNIX_SOCKETS = 1 << 0,
  SRT_SECCOMP_NO_NAMESPACES = 1 << 1,
  SRT_SECCOMP_SHARED_GROUP = 1 << 2, /* the process group has members outside the sandbox */
} SrtSeccompFlags;

GBytes *srt_seccomp_get_program (SrtSeccompFlags flags, GError **error);
char *srt_seccomp_describe (SrtSeccompFlags flags);
