/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-names.h"

typedef struct _SrtConnections SrtConnections;

SrtConnections *srt_connections_new (SrtJob *job, SrtNames *names, int fd);
void srt_connections_close (SrtConnections *self);
