/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "place.h"

int broker_handle_file_call (Caller *caller, SrtPlanFlags flags);

/* Decides on a new file of @type at @place, and reports a refusal. Returns 0 if the broker is to
 * make it, with the caller's umask in force; otherwise the answer. */
int broker_check_creation (Caller *caller,
                           const Place *place,
                           int find_error,
                           mode_t type,
                           SrtPlanFlags flags);
