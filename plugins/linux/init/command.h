/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

typedef struct
{
  pid_t pid;
  int handshake_fd;
} Command;

/* Forks the process that confines itself and, once released, becomes the command. */
Command command_fork (Plan *plan);

/* Waits until it is confined, and returns where its trapped calls arrive. */
int command_take_notify_fd (const Command *command);

void command_release (Command *command);
