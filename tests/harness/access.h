/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "fixture.h"

/* Each of these runs srt under the current settings, on a file that exists. */

#define assert_readable(f, path) check_readable (f, G_STRLOC, path)
#define assert_hidden(f, path) check_hidden (f, G_STRLOC, path)
/* What is appended reaches the host. This one makes the file if need be. */
#define assert_writable(f, path) check_writable (f, G_STRLOC, path)
/* It cannot be written, truncated, removed, moved or replaced. */
#define assert_protected(f, path) check_protected (f, G_STRLOC, path)
/* For a path that does not exist. */
#define assert_cannot_create(f, path) check_cannot_create (f, G_STRLOC, path)

void check_readable (Fixture *f, const char *where, const char *path);
void check_hidden (Fixture *f, const char *where, const char *path);
void check_writable (Fixture *f, const char *where, const char *path);
void check_protected (Fixture *f, const char *where, const char *path);
void check_cannot_create (Fixture *f, const char *where, const char *path);
