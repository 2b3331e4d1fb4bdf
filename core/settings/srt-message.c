/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts that messages about settings are made of. */

#include "srt-message.h"

#include "srt-error.h"
#include "srt-text-private.h"

#define MAX_EXCERPT_LENGTH 200
#define MAX_NAME_LENGTH 1024

/* Sets an SRT_ERROR_SETTINGS, and returns FALSE. */
gboolean
srt_settings_fail (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (SRT_ERROR, SRT_ERROR_SETTINGS, format, args));
  va_end (args);

  return FALSE;
}

/* Returns the start of @text, quoted and safe to show. */
char *
srt_message_excerpt (const char *text)
{
  g_autofree char *start = g_strdup_printf ("%.*s%s", MAX_EXCERPT_LENGTH, text,
                                            strlen (text) > MAX_EXCERPT_LENGTH ? "..." : "");

  return srt_text_quote (start);
}

/* Returns "NAME:LINE:COLUMN", or just the name if @line is 0. */
char *
srt_message_place (const char *name, guint line, guint column)
{
  g_autofree char *clean = srt_text_clean (name, MAX_NAME_LENGTH);

  return line > 0 ? g_strdup_printf ("%s:%u:%u", clean, line, column) : g_steal_pointer (&clean);
}
