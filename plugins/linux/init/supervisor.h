/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

/* Does the work of PID 1 until the command or the host has gone, then
 * exits. */
__attribute__ ((noreturn)) void supervise (const Plan *plan, pid_t command, int signal_fd);
