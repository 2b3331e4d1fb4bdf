/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

char *srt_text_clean_line (const char *text, gsize max_length);
char *srt_text_clean (const char *text, gsize max_length);
char *srt_text_quote (const char *text);
