/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-policy-private.h"

SrtPolicy *load (const char *format, ...) G_GNUC_PRINTF (1, 2);
void assert_matches (const char *text, const char *pattern);
void assert_refused (const char *json, const char *pattern);
void assert_value (SrtPolicy *policy, const char *key, const char *expected);
char *join_warnings (SrtPolicy *policy);
