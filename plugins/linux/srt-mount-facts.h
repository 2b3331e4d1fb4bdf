/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-mount-plan.h"

GArray *srt_mounts_for_job (SrtJob *job,
                            const char *console,
                            gboolean has_broker,
                            const char *init_path,
                            GError **error);
