/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A random tree of files with a random policy, and what the manual says of them. */

#pragma once

#include "harness.h"

typedef enum
{
  DENY_READ,
  ALLOW_READ,
  ALLOW_WRITE,
  DENY_WRITE,
  N_LISTS
} List;

typedef struct
{
  List list;
  gboolean is_glob;
  const char *path; /* absolute; if it is a glob, "**" is a whole component */
} Rule;

typedef struct
{
  Fixture *f; /* The tree is f->outside, and f->cwd lies in it. */
  GRand *rand;
  GStringChunk *strings;
  gboolean has_links;
  GPtrArray *directories;
  GPtrArray *entries; /* all that exists, by its own absolute name */
  GPtrArray *names;   /* to try: entries, absent names, and other ways to both */
  GArray *rules;
  GString *tree; /* for people */
  GString *json;
} Scenario;

Scenario *scenario_new (guint32 seed);
void scenario_free (Scenario *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scenario, scenario_free)

typedef enum
{
  VERDICT_DENIED,
  VERDICT_ALLOWED,
  VERDICT_NONE
} Verdict;

/* For a scenario without links, and an absolute @path without "..". */
gboolean model_may_read (Scenario *self, const char *path);
Verdict model_may_write (Scenario *self, const char *path);
