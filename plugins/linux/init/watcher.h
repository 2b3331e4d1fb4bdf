/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <signal.h>

/* It arrives with the descriptor of a directory that changed. SIGIO says that some were lost. */
#define WATCHER_SIGNAL (SIGRTMIN + 1)

void watcher_start (void);

/* @fd is negative for all directories. */
void watcher_check (int fd);

/* How often to check all, in milliseconds; -1 if the signal can be relied on. */
int watcher_get_interval (void);
