/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

/* Confines this process's writes a second time, for what a read-only mount lets through: a FIFO,
 * or an inherited descriptor opened again. Under SRT_PLAN_GUARD it can make no name at all. */
void landlock_apply (const Plan *plan);
