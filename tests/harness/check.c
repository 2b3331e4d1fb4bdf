/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness-private.h"

#include <sys/stat.h>

#define MAX_SHOWN 8000

/* Standard output carries TAP, which stray text would corrupt. */
static void
show (const char *label, const char *text)
{
  g_autofree char *valid = NULL;

  if (text == NULL || *text == '\0')
    return;
  valid = g_utf8_make_valid (text, (gssize) MIN (strlen (text), MAX_SHOWN));
  g_printerr ("  %s: %s\n", label, g_strchomp (valid));
}

gboolean
check_that (Fixture *f, const char *where, gboolean holds, const char *format, ...)
{
  g_autofree char *expected = NULL;

  if (holds)
    return TRUE;

  FORMAT_ARGUMENTS (expected, format);
  g_printerr ("FAILED %s at %s\n", g_test_initialized () ? g_test_get_path () : "", where);
  show ("expected", expected);
  show ("command", f->command);
  g_printerr ("  status: %d\n", f->status);
  show ("stdout", f->out);
  show ("stderr", f->err);
  if (g_test_initialized ())
    g_test_fail ();
  return FALSE;
}

gboolean
check_status (Fixture *f, const char *where, int status)
{
  return check_that (f, where, f->status == status, "status %d", status);
}

gboolean
check_failure (Fixture *f, const char *where)
{
  gboolean failed = f->status > 0 && f->status != 125 && f->status != 127;

  return check_that (f, where, failed, "the command to run and fail");
}

gboolean
check_output (Fixture *f, const char *where, const char *text)
{
  gboolean same = f->out_length == strlen (text) && g_str_equal (f->out, text);

  return check_that (f, where, f->status == 0 && same, "status 0 and the output \"%s\"", text);
}

gboolean
check_has (Fixture *f, const char *where, const char *text, const char *part, gboolean wanted)
{
  gboolean found = strstr (text, part) != NULL;

  return check_that (f, where, found == wanted, "%s\"%s\"", wanted ? "" : "no ", part);
}

gboolean
check_not_started (Fixture *f, const char *where, const char *part)
{
  gboolean refused = f->status == 125 && f->out_length == 0 && strstr (f->err, part) != NULL;

  return check_that (f, where, refused, "status 125, no output and a message with \"%s\"", part);
}

gboolean
check_file (Fixture *f, const char *where, const char *path, const char *contents)
{
  g_autofree char *full = fixture_path (f, path);
  g_autofree char *actual = NULL;
  struct stat info;

  if (contents == NULL)
    return check_that (f, where, lstat (full, &info) < 0, "%s not to exist", path);

  actual = read_file (f, path);
  return check_that (f, where, g_strcmp0 (actual, contents) == 0, "%s to hold \"%s\", not \"%s\"",
                     path, contents, actual != NULL ? actual : "(no file)");
}
