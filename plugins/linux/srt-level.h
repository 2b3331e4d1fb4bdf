/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How much of the design this machine, and these settings, let us use. */

#pragma once

#include "srt-protocol.h"

#include <sandbox-runtime.h>

typedef struct
{
  SrtObstacles obstacles; /* found by trying */
  int landlock_abi;       /* 0 if it is not used */
  gboolean host_proc;
  const char *why_no_broker; /* NULL if there can be one */
} SrtLevel;

SrtLevel srt_level_choose (SrtPolicy *policy, SrtObstacles obstacles);
void srt_level_describe (const SrtLevel *level, GString *report);
