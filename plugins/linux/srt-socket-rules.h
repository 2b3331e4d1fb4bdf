/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

GStrv srt_socket_rules_resolve (SrtJob *job);
void srt_socket_rules_report (SrtJob *job, const char *path);
