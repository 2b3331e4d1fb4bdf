/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The names that the command must not create, as a tree of pattern components. The host has
 * settled all precedence: whatever matches is guarded. */

#pragma once

#include "srt-protocol.h"

typedef struct Guard Guard;

struct Guard
{
  Guard *parent;
  const char *name; /* a name if literal, and otherwise a pattern's component */
  bool literal;
  SrtGuardKind kind;   /* SRT_GUARD_NONE if it only leads to others */
  bool allows_sockets; /* the host's may be reached here, so none may be moved here */
  Guard *literals;     /* children, linked by next */
  Guard *patterns;
  Guard *next;
  Guard *next_in_bucket;

  /* The watcher's, and never read by the broker */
  int watch_fd;
  uint64_t first_link; /* tells the link that was there at the start from a later one */
};

/* Where in the tree a path has come to. */
typedef struct
{
  const Guard **items;
  size_t length;
} GuardSet;

#define autoset __attribute__ ((cleanup (guard_set_clear)))

Guard *guards_get_root (void);
void guards_add (const char *pattern, SrtGuardKind kind);
void guards_add_socket_place (const char *path);

GuardSet guard_set_for_directory (const char *path);
GuardSet guard_set_step (const GuardSet *set, const char *name);
void guard_set_clear (GuardSet *set);

bool guard_set_allows_sockets (const GuardSet *set);

/* Whether a file of @type (S_IFDIR and so on) at this path is itself guarded. */
bool guard_set_protects (const GuardSet *set, mode_t type);

/* Whether a file of @type may not appear at this path. */
bool guard_set_refuses (const GuardSet *set, mode_t type);

/* Likewise for the existing @name in @directory_fd, with all that is in it. */
bool guard_set_refuses_tree (const GuardSet *set, int directory_fd, const char *name);
