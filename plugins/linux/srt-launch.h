/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-supervision.h"

/* What this machine was found not to allow. Each has a slower or a weaker way round. */
typedef enum
{
  SRT_OBSTACLE_INIT_CANNOT_MOUNT = 1 << 0,
  SRT_OBSTACLE_NO_NEW_PROC = 1 << 1,
} SrtObstacles;

gboolean srt_launch (SrtJob *job, const char *init_path, SrtObstacles *obstacles, GError **error);
