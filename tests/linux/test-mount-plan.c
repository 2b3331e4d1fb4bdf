/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-mount-plan.h"

#define DIRECTORY(path, access, ...)                                                               \
  {                                                                                                \
    path, G_FILE_TYPE_DIRECTORY, SRT_ACCESS_##access, __VA_ARGS__                                  \
  }
#define REGULAR(path, access)                                                                      \
  {                                                                                                \
    path, G_FILE_TYPE_REGULAR, SRT_ACCESS_##access                                                 \
  }
#define OWN "dev /dev, mkdir /dev/shm, private /dev/shm, "

static void
assert_plan (const SrtPlace *places, gsize n_places, const char *expected)
{
  SrtMountFacts facts = { places, n_places, places[0] };
  g_autoptr (GArray) mounts = srt_mount_plan_new (&facts, NULL);
  g_autofree char *text = srt_mount_plan_to_string (mounts);
  g_autoptr (GRegex) spaces = g_regex_new (" +", 0, 0, NULL);
  g_autofree char *narrow =
      g_regex_replace_literal (spaces, g_strstrip (text), -1, 0, " ", 0, NULL);

  g_assert_cmpstr (g_strdelimit (narrow, "\n", ','), ==, expected);
}

static void
test_pins_and_protects (void)
{
  const SrtPlace places[] = {
    DIRECTORY ("/", READ),
    DIRECTORY ("/w", WRITE),
    { "/w/.bashrc", G_FILE_TYPE_UNKNOWN, SRT_ACCESS_READ },
    DIRECTORY ("/w/.git", WRITE, SRT_PATH_PINNED),
    REGULAR ("/w/.git/config", READ),
    { "/w/link", G_FILE_TYPE_SYMBOLIC_LINK, SRT_ACCESS_WRITE, SRT_PATH_PINNED },
    REGULAR ("/w-secret", NONE),
  };

  assert_plan (places, G_N_ELEMENTS (places),
               "read /, " OWN "proc /proc, write /w, pin /w/.git, read /w/.git/config, pin-link "
               "/w/link, hide-file /w-secret, seal /dev");
}

static void
test_screens_only_what_is_reopened (void)
{
  const SrtPlace places[] = {
    DIRECTORY ("/", READ),
    DIRECTORY ("/x", NONE),
    REGULAR ("/x/a/b", READ),
    DIRECTORY ("/x/a/c", WRITE),
    { "/x/link", G_FILE_TYPE_SYMBOLIC_LINK, SRT_ACCESS_NONE, SRT_PATH_NEEDED, "a/c" },
    DIRECTORY ("/y", NONE),
  };

  assert_plan (places, G_N_ELEMENTS (places),
               "read /, " OWN
               "proc /proc, screen /x, passage /x/a, mkfile /x/a/b, read /x/a/b, passage /x/a/c, "
               "write /x/a/c, link /x/link -> a/c, hide-dir /y, seal /dev, seal /x");
}

static void
test_refuses_to_hide_a_process (void)
{
  const SrtPlace places[] = { DIRECTORY ("/", READ), REGULAR ("/proc/cpuinfo", NONE),
                              REGULAR ("/proc/12/environ", NONE) };
  SrtMountFacts facts = { places, G_N_ELEMENTS (places), places[0] };
  g_autoptr (GError) error = NULL;

  assert_plan (places, 2, "read /, " OWN "proc /proc, hide-file /proc/cpuinfo, seal /dev");
  g_assert_null (srt_mount_plan_new (&facts, &error));
  g_assert_error (error, SRT_ERROR, SRT_ERROR_NOT_SUPPORTED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/linux/mount-plan/pins-and-protects", test_pins_and_protects);
  g_test_add_func ("/linux/mount-plan/screens-only-what-is-reopened",
                   test_screens_only_what_is_reopened);
  g_test_add_func ("/linux/mount-plan/refuses-to-hide-a-process", test_refuses_to_hide_a_process);
  return g_test_run ();
}
