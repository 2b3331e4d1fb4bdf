/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-policy-builder.h"
#include "support.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define USER_FILE ".srt-settings.json"
#define PROJECT_FILE "app/.srt/settings.json"

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
remove_home (void)
{
  g_assert_no_errno (nftw (g_get_home_dir (), remove_entry, 8, FTW_DEPTH | FTW_PHYS));
}

/* Empties the home directory and works there. GLib 2.74's own isolation leaks memory. */
static void
enter_home (void)
{
  remove_home ();
  g_assert_no_errno (g_mkdir (g_get_home_dir (), 0700));
  g_assert_no_errno (chdir (g_get_home_dir ()));
  g_assert_no_errno (g_mkdir_with_parents ("app/.srt", 0700));
}

static void
put (const char *path, const char *json)
{
  g_autofree char *text = g_strdelimit (g_strdup (json), "'", '"');

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

/* Leaves errors to the last call, which must not forget them. */
static SrtPolicy *
build (GError **error)
{
  g_autoptr (SrtPolicyBuilder) builder = srt_policy_builder_new ("app");

  srt_policy_builder_add_user_file (builder, NULL);
  srt_policy_builder_add_project_files (builder, NULL);
  srt_policy_builder_add_entry (builder, "network.allowedDomains", "flag.test", "--allow-domain",
                                NULL);
  return srt_policy_builder_end (builder, error);
}

static void
assert_build_fails (const char *pattern)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (build (&error));
  assert_matches (error->message, pattern);
}

static void
test_trust (void)
{
  g_autoptr (SrtPolicy) untrusted = NULL;
  g_autoptr (SrtPolicy) trusted = NULL;
  g_autofree char *warnings = NULL;

  enter_home ();
  put (PROJECT_FILE,
       "{'trustedProjects': ['/'], 'mandatoryDenySearchDepth': 1, 'plugins': {'x': {}},"
       "'network': {'allowedDomains': ['p.test'], 'deniedDomains': ['d.test']}}");
  put (USER_FILE, "{'trustedProjects': ['~/ap'], 'network': {'allowedDomains': ['u.test']}}");
  g_assert_no_errno (g_mkdir ("ap", 0700));
  untrusted = build (NULL);
  warnings = join_warnings (untrusted);
  assert_value (untrusted, "network.allowedDomains", "['u.test', 'flag.test']");
  assert_value (untrusted, "network.deniedDomains", "['d.test']");
  assert_value (untrusted, "mandatoryDenySearchDepth", "3");
  assert_matches (warnings,
                  "*trustedProjects is ignored*plugins is ignored*allowedDomains is ignored*");
  g_assert_cmpuint (g_strv_length ((char **) srt_policy_get_source_paths (untrusted)), ==, 2);

  g_assert_no_errno (symlink ("app", "link"));
  put (USER_FILE, "{'trustedProjects': ['~/link'], 'mandatoryDenySearchDepth': 5}");
  trusted = build (NULL);
  assert_value (trusted, "network.allowedDomains", "['p.test', 'flag.test']");
  assert_value (trusted, "mandatoryDenySearchDepth", "1");
  assert_value (trusted, "plugins", "{}");
}

static void
test_bad_files (void)
{
  g_autoptr (SrtPolicy) policy = NULL;

  enter_home ();
  policy = build (NULL);
  g_assert_nonnull (policy);

  g_assert_no_errno (mkfifo (PROJECT_FILE, 0600));
  assert_build_fails ("*regular file*");
  g_assert_no_errno (g_unlink (PROJECT_FILE));
  put ("other", "{}");
  g_assert_no_errno (symlink ("../../other", PROJECT_FILE));
  assert_build_fails ("*symbolic link*");
  g_assert_no_errno (g_unlink (PROJECT_FILE));
  put (PROJECT_FILE, "{'filesystem': {'denyRead': ['$PATH']}}");
  assert_build_fails ("*no variable but $HOME*");

  g_assert_no_errno (symlink ("nothing", USER_FILE));
  assert_build_fails ("*link to nothing*");
  g_assert_no_errno (g_unlink (USER_FILE));
  put (USER_FILE, "");
  assert_build_fails ("*empty*");
}

static void
test_pipe (void)
{
  static const char json[] = "{\"mandatoryDenySearchDepth\": 7}";
  g_autoptr (SrtPolicyBuilder) builder = srt_policy_builder_new ("/");
  g_autoptr (SrtPolicy) policy = NULL;
  g_autofree char *path = NULL;
  int ends[2];

  g_assert_no_errno (pipe (ends));
  g_assert_cmpint (write (ends[1], json, strlen (json)), ==, strlen (json));
  close (ends[1]);
  path = g_strdup_printf ("/dev/fd/%d", ends[0]);
  g_assert_true (srt_policy_builder_add_file (builder, path, NULL));
  close (ends[0]);

  policy = srt_policy_builder_end (builder, NULL);
  assert_value (policy, "mandatoryDenySearchDepth", "7");
  g_assert_false (g_strv_contains (srt_policy_get_source_paths (policy), path));
}

static void
test_deleted_directory (void)
{
  enter_home ();
  g_assert_no_errno (chdir ("app/.srt"));
  g_assert_no_errno (g_rmdir ("../.srt"));
  assert_build_fails ("*has been deleted*");
}

int
main (int argc, char **argv)
{
  g_autofree char *home = g_dir_make_tmp ("srt-settings-XXXXXX", NULL);

  g_assert_nonnull (home);
  g_assert_true (g_setenv ("HOME", home, TRUE));
  g_assert_cmpstr (g_get_home_dir (), ==, home);
  atexit (remove_home);
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/settings/layers/a-project-allows-only-when-trusted", test_trust);
  g_test_add_func ("/settings/layers/a-bad-file-never-means-defaults", test_bad_files);
  g_test_add_func ("/settings/layers/a-pipe-is-a-file", test_pipe);
  g_test_add_func ("/settings/layers/a-deleted-directory-is-an-error", test_deleted_directory);

  return g_test_run ();
}
