/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes untrusted text safe to show. */

#include "srt-text-private.h"

static gboolean
is_harmless (gunichar c)
{
  switch (g_unichar_type (c))
    {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT: /* changes of direction, among others */
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
      return FALSE;
    default:
      return TRUE;
    }
}

/* Returns @text as one line of UTF-8 that cannot drive a terminal, cut after about @max_length
 * bytes. */
char *
srt_text_clean_line (const char *text, gsize max_length)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *clean = g_string_new (NULL);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (clean->len >= max_length)
        {
          g_string_append (clean, "...");
          break;
        }
      g_string_append_unichar (clean, is_harmless (c) ? c : '?');
    }

  return g_string_free (clean, FALSE);
}

/* Likewise, and it cannot open or close a tag. */
char *
srt_text_clean (const char *text, gsize max_length)
{
  return g_strdelimit (srt_text_clean_line (text, max_length), "<>", '?');
}

/* Returns @text as a JSON string that is safe to print, and to paste into the settings. */
char *
srt_text_quote (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *quoted = g_string_new ("\"");

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == '"' || c == '\\')
        g_string_append_printf (quoted, "\\%c", (char) c);
      else if (is_harmless (c) && c != '<' && c != '>')
        g_string_append_unichar (quoted, c);
      else if (c <= 0xffff)
        g_string_append_printf (quoted, "\\u%04x", c);
      else
        g_string_append_printf (quoted, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    }

  return g_string_free (g_string_append_c (quoted, '"'), FALSE);
}
