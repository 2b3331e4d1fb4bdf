/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-mount-plan.h"

void srt_system_files_add (GArray *additions,
                           GStringChunk *strings,
                           gboolean has_broker,
                           const char *init_path);
