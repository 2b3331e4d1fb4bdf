/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Glob matching for the library and for srt-init, which must agree and cannot share a library.
 * It needs libc only.
 *
 * A pattern is components joined by "/". The component "**" matches any number of names, none
 * included. In any other, "*", "?" and "[...]" are as in git, on UTF-8 characters, and a
 * backslash quotes the next character. */

#pragma once

#include <stdbool.h>

/* Whether the first component of @pattern matches @name, which ends at a "/" or a NUL. */
bool srt_glob_match_name (const char *pattern, const char *name);

/* What follows the first component of @pattern; an empty string after the last. */
const char *srt_glob_next (const char *pattern);

/* Whether the first component of @pattern is "**". */
bool srt_glob_is_globstar (const char *pattern);

/* Whether the first component of @pattern has no wildcard. */
bool srt_glob_is_literal (const char *pattern);

/* Whether @pattern matches @path or one of its parents. Neither starts with "/". */
bool srt_glob_covers (const char *pattern, const char *path);
