/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "harness.h"

typedef struct
{
  const char *unit;
  /* Returns a negative number if the command failed. */
  double (*measure) (Fixture *f, const char *const *argv);
} Metric;

typedef struct
{
  const char *set_up; /* Shell text, run once */
  const char *reset;  /* Shell text, run before each measurement */
  const char *check;  /* Shell text that succeeds after each measurement if the work was done */
} Workload;

typedef struct
{
  const char *name;
  const Metric *metric;
  guint rounds;
  const char *command;
  const Workload *workload;
  const char *filesystem;    /* Further members of "filesystem" in the settings */
  const char *peer_variable; /* Names the floor's program; without it the scenario is skipped */
  const char *floor_prefix;  /* Put before the command in place of srt */
  const char *floor_command; /* If it is not the same */
  double target_ratio;
  double target_value; /* Added to what the ratio allows */
  gboolean ends_tls;
} Scenario;

/* Ends with a row that has no name. */
extern const Scenario scenarios[];
