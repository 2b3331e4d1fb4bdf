/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

/* Builds the planned tree and makes it the root. Returns false, having changed nothing that
 * matters, if this process may not mount or the kernel lacks the calls. */
bool mounts_apply (const Plan *plan);
