/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define N_ELEMENTS(array) (sizeof (array) / sizeof (array)[0])

#define autoclose __attribute__ ((cleanup (close_fd)))

/* Closes *@fd if it is open, and leaves errno alone. */
void close_fd (int *fd);
int steal_fd (int *fd);

/* Tells the host what was tried, with errno, and exits. In PID 1 that ends the sandbox. */
__attribute__ ((noreturn, format (printf, 1, 2))) void die (const char *format, ...);

/* Tells the host to try again another way, and exits. */
__attribute__ ((noreturn)) void die_of_obstacle (SrtObstacles obstacle);

/* Returns zeroed memory. */
void *allocate (size_t size);

/* Returns @array, which has @length items, with room for one more and a zeroed one after it. */
void *grow (void *array, size_t length, size_t item_size);

/* openat2(), which libc does not wrap. */
int open_resolved (int directory_fd, const char *path, int flags, uint64_t resolve);

int64_t now_ms (void);
bool is_dot_or_dot_dot (const char *name);
bool is_hung_up (int fd);

/* The name in /proc that leads to one of our own descriptors. */
typedef struct
{
  char text[32];
} FdName;
FdName fd_name (int fd);
