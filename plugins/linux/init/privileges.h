/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdint.h>

/* Gives up every capability of this thread for good, also for all that it runs. */
void privileges_drop (void);

/* Gives up the capabilities that this thread has now. */
void privileges_drop_capabilities (void);

/* Limits every thread to the system calls of srt-init's work, in case the command finds a fault in
 * that. */
void privileges_confine (uint32_t arch);
