/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Talks to a program through a pseudo-terminal, as a person would. */

#pragma once

#include "harness.h"

typedef enum
{
  STEP_END,
  STEP_TYPE,
  STEP_SEE,    /* Waits for the text, after what the previous STEP_SEE found */
  STEP_NEVER,  /* The text has not appeared so far */
  STEP_RESIZE, /* From 24 rows and 80 columns to 50 and 132 */
  STEP_CLOSED, /* Waits until no process has the terminal open */
} StepKind;

typedef struct
{
  StepKind kind;
  const char *text;
} Step;

/* Runs @argv as the leader of a session on a new terminal, and stops at the first step that fails.
 * What is typed is not echoed. */
void dialogue_run (Fixture *f, const char *const *argv, const Step *steps);
