/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Matches the path of a URL when nobody knows how the server will read it.
 *
 * Each step below is something that only some servers do. A reading is a choice of steps, and is
 * applied to the glob and the path alike. */

#include "srt-url-path.h"

#include "srt-glob.h"

#include <string.h>

/* Bounds the work, as one path can have a thousand readings. */
#define MAX_LENGTH 4096
#define WILDCARDS "*?[{"

typedef char *(*Step) (const char *text, gboolean is_glob);

/* Returns the byte that an escape at @p stands for, or -1. */
static int
peek_escape (const char *p)
{
  if (p[0] != '%' || !g_ascii_isxdigit (p[1]) || !g_ascii_isxdigit (p[2]))
    return -1;

  return g_ascii_xdigit_value (p[1]) * 16 + g_ascii_xdigit_value (p[2]);
}

static void
append_literal (GString *text, char c, gboolean is_glob)
{
  if (is_glob && strchr (WILDCARDS, c) != NULL)
    g_string_append_printf (text, "[%c]", c);
  else
    g_string_append_c (text, c);
}

static char *
decode (const char *text, gboolean is_glob, gboolean (*wanted) (int byte))
{
  GString *result = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p++)
    {
      int byte = peek_escape (p);

      if (byte < 0)
        g_string_append_c (result, *p);
      else if (wanted (byte))
        append_literal (result, (char) (byte != 0 ? byte : 1), is_glob);
      else
        g_string_append_printf (result, "%%%02X", (guint) byte);
      p += byte < 0 ? 0 : 2;
    }

  return g_string_free (result, FALSE);
}

static gboolean
is_any (int byte)
{
  return TRUE;
}

static gboolean
is_slash (int byte)
{
  return byte == '/';
}

static gboolean
is_not_slash (int byte)
{
  return byte != '/';
}

static gboolean
has_no_plain_form (int byte)
{
  return byte == ' ' || byte >= 0x80;
}

static char *
decode_names (const char *text, gboolean is_glob)
{
  return decode (text, is_glob, is_not_slash);
}

static char *
decode_slashes (const char *text, gboolean is_glob)
{
  return decode (text, is_glob, is_slash);
}

static char *
decode_all (const char *text, gboolean is_glob)
{
  return decode (text, is_glob, is_any);
}

static char *
edit_names (const char *text, void (*edit) (char *name))
{
  g_auto (GStrv) names = g_strsplit (text, "/", -1);

  for (char **name = names; *name != NULL; name++)
    edit (*name);

  return g_strjoinv ("/", names);
}

static void
cut_parameters (char *name)
{
  name[strcspn (name, ";")] = '\0';
}

static char *
drop_parameters (const char *text, gboolean is_glob)
{
  return edit_names (text, cut_parameters);
}

static char *
end_at_semicolon (const char *text, gboolean is_glob)
{
  return g_strndup (text, strcspn (text, ";"));
}

/* As when a front end decodes the path, and the server behind it parses the result. */
static char *
end_at_query (const char *text, gboolean is_glob)
{
  const char *mark = strstr (text, is_glob ? "[?]" : "?");
  gsize length = strcspn (text, "#");

  return g_strndup (text, mark != NULL ? MIN (length, (gsize) (mark - text)) : length);
}

static char *
drop_empty_names (const char *text, gboolean is_glob)
{
  GString *result = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p++)
    if (*p != '/' || (result->len > 0 && p[1] != '/' && p[1] != '\0'))
      g_string_append_c (result, *p);

  return g_string_free (result, FALSE);
}

static char *
fold_case (const char *text, gboolean is_glob)
{
  return g_utf8_validate (text, -1, NULL) ? g_utf8_casefold (text, -1) : g_ascii_strdown (text, -1);
}

/* Windows ignores final dots and spaces, and git's servers a final ".git". */
static void
cut_suffix (char *name)
{
  gsize length = strlen (name);

  while (length > 1 && (name[length - 1] == '.' || name[length - 1] == ' '))
    name[--length] = '\0';
  if (length > strlen (".git") && g_str_has_suffix (name, ".git"))
    name[length - strlen (".git")] = '\0';
}

static char *
drop_suffixes (const char *text, gboolean is_glob)
{
  return edit_names (text, cut_suffix);
}

static const Step steps[] = {
  drop_parameters, decode_names,     decode_slashes, decode_all,
  drop_parameters, end_at_semicolon, end_at_query,   drop_empty_names,
  fold_case,       drop_suffixes,    NULL,
};

/* Whether @test holds under some choice of the steps from @step on. */
static gboolean
find_reading (const Step *step,
              const char *glob,
              const char *path,
              gboolean (*test) (const char *glob, const char *path))
{
  g_autofree char *other_glob = NULL;
  g_autofree char *other_path = NULL;

  if (*step == NULL)
    return test (glob, path);
  if (find_reading (step + 1, glob, path, test))
    return TRUE;

  other_glob = (*step) (glob, TRUE);
  other_path = (*step) (path, FALSE);
  return !(g_str_equal (other_glob, glob) && g_str_equal (other_path, path)) &&
         find_reading (step + 1, other_glob, other_path, test);
}

static gboolean
covers (const char *glob, const char *path)
{
  return srt_glob_covers (glob, path);
}

/* A last name that no path holds keeps the glob from matching a mere parent. */
static gboolean
differs (const char *glob, const char *path)
{
  g_autofree char *whole_glob = g_strconcat (glob, "/\n", NULL);
  g_autofree char *whole_path = g_strconcat (path, "/\n", NULL);

  return !srt_glob_covers (whole_glob, whole_path);
}

/* Removes the differences that no server sees. The functions that match take its result. */
char *
srt_url_path_normalize (const char *path)
{
  return decode (path, FALSE, has_no_plain_form);
}

static gboolean
is_dots (const char *name)
{
  gsize length = strspn (name, ". ");

  return memchr (name, '.', length) != NULL && strchr ("/;?#", name[length]) != NULL;
}

/* Returns why @path could lead anywhere and so cannot be matched, or NULL. */
const char *
srt_url_path_find_fault (const char *path)
{
  g_autofree char *once = decode_all (path, FALSE);
  g_autofree char *twice = decode_all (once, FALSE);

  if (strlen (path) > MAX_LENGTH)
    return "the path is longer than " G_STRINGIFY (MAX_LENGTH) " bytes";

  for (const char *p = twice; *p != '\0'; p++)
    {
      if (g_ascii_iscntrl (*p) || *p == '\\')
        return "the path holds a backslash or a control character";
      if (peek_escape (p) >= 0)
        return "the path is escaped more than twice";
      if ((p == twice || p[-1] == '/') && is_dots (p))
        return "the path holds \".\" or \"..\"";
    }

  return NULL;
}

/* Returns a glob that means @path alone. */
char *
srt_url_path_to_glob (const char *path)
{
  GString *glob = g_string_new (NULL);

  for (const char *p = path; *p != '\0'; p++)
    append_literal (glob, *p, TRUE);

  return g_string_free (glob, FALSE);
}

/* Whether @glob matches the whole of @path under every reading. */
gboolean
srt_url_path_surely_matches (const char *glob, const char *path)
{
  return !find_reading (steps, glob, path, differs);
}

/* Whether @glob matches @path, or a parent of it, under any reading. */
gboolean
srt_url_path_may_be_within (const char *glob, const char *path)
{
  return find_reading (steps, glob, path, covers);
}
