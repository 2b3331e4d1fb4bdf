/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

void srt_relay_start (SrtJob *job, GSocket *outside, GSocket *inside);
