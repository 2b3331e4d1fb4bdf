/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

typedef struct _SrtListener SrtListener;

SrtListener *srt_listener_new (SrtJob *job, int fd);
void srt_listener_drain (SrtListener *self);
void srt_listener_free (SrtListener *self);
