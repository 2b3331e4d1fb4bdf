/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The system calls that go to the broker. */

#pragma once

#include "srt-protocol.h"
#include "srt-seccomp.h"

#include <seccomp.h>

/* The kernel ignores the upper half of an int, and libseccomp does not. */
#define INT_IS(n, value) MASKED_IS (n, 0xffffffffu, value)
#define MASKED_IS(n, mask, value)                                                                  \
  {                                                                                                \
    n, SCMP_CMP_MASKED_EQ, mask, value                                                             \
  }
#define HAS_BIT(n, bit) MASKED_IS (n, bit, bit)

typedef struct
{
  const char *name;
  SrtSeccompFlags when;
  SrtCall call;             /* without its architecture and number */
  struct scmp_arg_cmp test; /* unless op is 0, only calls that pass this are trapped */
} SrtTrap;

extern const SrtTrap srt_traps[];
extern const gsize srt_n_traps;
