/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A thread that has made one file in a directory is likely to make the next there too. Finding its
 * directory, that directory's guards and its umask is half of what a file costs, so they are kept
 * for a moment. */

#pragma once

#include "place.h"

/* After the broker has made a file at @place for @caller, who named it as @path. */
void streak_begin (const Caller *caller, const char *path, Place *place);

/* Before anything that may move a directory or change a umask, ours included. */
void streak_end (void);

/* Returns the directory, if @path is a further name in it that no guard is against; else -1. */
int streak_continue (Caller *caller, int start_fd, const char *path, const char **name);
