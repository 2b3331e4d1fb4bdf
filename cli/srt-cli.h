/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-options.h"

/* Each returns srt's exit status, or sets the error. */
int srt_cli_run (const SrtOptions *options, GError **error);
int srt_cli_plugins (const SrtOptions *options, GError **error);

void srt_cli_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
void srt_cli_warn (const SrtOptions *options, const char *const *warnings);
