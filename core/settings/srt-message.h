/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

gboolean srt_settings_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
char *srt_message_excerpt (const char *text);
char *srt_message_place (const char *name, guint line, guint column);
