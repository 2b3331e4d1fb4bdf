/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All of these act on the calling thread alone. */

#pragma once

#include <stdint.h>

/* Gives up every capability for good, also for all that it runs. */
void privileges_drop (void);

/* Gives up the capabilities that it has now. */
void privileges_drop_capabilities (void);

/* Limits it to the system calls of its work, in case the command finds a fault in that. */
void privileges_confine_broker (uint32_t arch);
void privileges_confine_supervisor (uint32_t arch);
