/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

/* Forks the process that confines itself, tells the host so, and becomes the command. */
pid_t command_start (Plan *plan);
