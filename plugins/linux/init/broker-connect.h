/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "caller.h"
#include "plan.h"

void broker_connect_init (const Plan *plan);
int broker_handle_connect (Caller *caller);

/* Sees to the calls that are waiting, until none is or @notify_fd has something to read. */
void broker_connect_run (int notify_fd);
