/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

void srt_descriptors_reserve_standard (void);
void srt_descriptors_pass_on (SrtCommand *command);
void srt_descriptors_let_go (SrtCommand *command);
