/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

/* Builds the planned tree and makes it the root, unless bwrap has. Returns a descriptor for the
 * sandbox's /proc, which a rule may have hidden, or -1. */
int mounts_apply (Plan *plan);

/* Hides what @fd is, or makes it read-only, in the running sandbox. */
bool mounts_cover (int fd, bool hide);
