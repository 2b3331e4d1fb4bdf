/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

gboolean srt_advice_is_about_proc (const char *bwrap_output);
void srt_advice_set_error (GError **error, const char *bwrap_output, const char *init_path);
