/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-glob.h"

#include <fnmatch.h>
#include <glib.h>

static void
test_names (void)
{
  static const struct
  {
    const char *pattern;
    const char *name;
    bool matches;
  } cases[] = {
    { "*.pem", "a.pem", true },    { "*.pem", ".pem", true },      { "*.pem", "a.pem.txt", false },
    { "?.txt", "é.txt", true },    { "??.txt", "é.txt", false },   { "?", "\xff", true },
    { "[à-ü]", "é", true },        { "[!a]", "a", false },         { "[]]", "]", true },
    { "[[:digit:]x]", "7", true }, { "[[:digit:]x]", "y", false }, { "[id", "[id", true },
    { "\\[id]", "[id]", true },    { "\\*", "a", false },          { "a*/rest", "ab/other", true },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (srt_glob_match_name (cases[i].pattern, cases[i].name) != cases[i].matches)
      g_test_fail_printf ("%s against %s", cases[i].pattern, cases[i].name);
}

static void
test_paths (void)
{
  g_assert_true (srt_glob_covers ("src/**/*.ts", "src/a.ts"));
  g_assert_true (srt_glob_covers ("src/**/*.ts", "src/a/b/c.ts"));
  g_assert_true (srt_glob_covers ("**/keys", "a/keys/inside"));
  g_assert_true (srt_glob_covers ("**/a/b", "a/a/b"));
  g_assert_false (srt_glob_covers ("*.ts", "a/b.ts"));
  g_assert_false (srt_glob_covers ("src/**/*.ts", "src"));
}

static char *
random_text (GRand *rand, const char *const *pieces, int n_pieces)
{
  GString *text = g_string_new (NULL);

  for (int n = g_rand_int_range (rand, 1, 7); n > 0; n--)
    g_string_append (text, pieces[g_rand_int_range (rand, 0, n_pieces)]);

  return g_string_free (text, FALSE);
}

static void
test_agrees_with_fnmatch (void)
{
  static const char *const pieces[] = { "a", "b", ".", "*", "?", "[ab]", "[!a]", "[a-c]", "\\*" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 50000; i++)
    {
      g_autofree char *pattern = random_text (rand, pieces, G_N_ELEMENTS (pieces));
      g_autofree char *name = random_text (rand, pieces, 4);

      if (srt_glob_match_name (pattern, name) != (fnmatch (pattern, name, 0) == 0))
        g_test_fail_printf ("%s against %s", pattern, name);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/core/glob/names", test_names);
  g_test_add_func ("/core/glob/paths", test_paths);
  g_test_add_func ("/core/glob/agrees-with-fnmatch", test_agrees_with_fnmatch);
  return g_test_run ();
}
