/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Resolves a path as the kernel would for the caller, to descriptors that cannot be swapped. */

#pragma once

#include "caller.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct
{
  int directory_fd;     /* the parent; after an error, the last directory reached, if any */
  char name[PATH_MAX];  /* in that; after an error, all that was left */
  bool wants_directory; /* the path ended in a slash */
  bool read_only;       /* the parent's mount is */
  bool in_proc;         /* the parent is in /proc */
  bool through_proc;    /* the path means something else to us than to the caller */

  int fd; /* what is there, as O_PATH; -1 if nothing is */
  struct statx info;
} Place;

#define autoplace __attribute__ ((cleanup (place_clear)))
#define PLACE_INIT                                                                                 \
  {                                                                                                \
    .directory_fd = -1, .fd = -1                                                                   \
  }

/* Returns 0, also if the last name is absent, or an errno. @resolve is as for openat2(). */
int place_find (Place *place,
                Caller *caller,
                int start_fd,
                const char *path,
                bool follow,
                uint64_t resolve);
void place_clear (Place *place);

/* For a file that was reached through a descriptor: finds it again by its name. Returns false if
 * it has none in the sandbox, as when it was passed in. */
bool place_find_own_name (Place *place, Caller *caller);

/* Whether what is there lies on a read-only mount, or else its parent does. */
bool place_is_read_only (const Place *place);

/* Whether the search met what srt puts over a hidden path. */
bool place_looks_hidden (const Place *place);

/* Fills @path, of PATH_MAX bytes. */
bool place_get_path (const Place *place, char *path);
