/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

gboolean srt_signals_catch (GError **error);
void srt_signals_forward_to (SrtProcess *process);
void srt_signals_release (void);
int srt_signals_mirror_exit (int wait_status);
