/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-level.h"

gboolean srt_launch (SrtJob *job, const char *init_path, SrtObstacles *obstacles, GError **error);
gboolean srt_launch_trial (SrtJob *job, const char *init_path, GString *report, GError **error);
