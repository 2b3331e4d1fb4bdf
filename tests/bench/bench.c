/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compares srt with the least that the same work could cost. The two take turns, so that a change
 * in the machine's load falls on both. */

#include "harness.h"

#define BWRAP                                                                                      \
  "bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --ro-bind / / "    \
  "--dev /dev --proc /proc "
#define CURL "curl --silent --show-error --fail --output /dev/null "

typedef struct
{
  const char *unit;
  /* Returns a negative number if the command failed. */
  double (*measure) (Fixture *f, const char *const *argv);
} Metric;

typedef struct
{
  const char *name;
  const Metric *metric;
  guint rounds;
  const char *command;
  const char *floor_prefix; /* Put before the command in place of srt */
  double target_ratio;
  double target_value;
} Scenario;

static double
measure_time (Fixture *f, const char *const *argv)
{
  gint64 start = g_get_monotonic_time ();

  run_argv (f, argv);
  return assert_success (f) ? (double) (g_get_monotonic_time () - start) / 1000 : -1;
}

static char *
read_process_file (Fixture *f, const char *pid, const char *name)
{
  g_autofree char *path = g_build_filename ("/proc", pid, name, NULL);
  char *contents = read_file (f, path);

  return contents != NULL ? contents : g_strdup ("");
}

/* In kB, for @pid and its descendants. The one without children is the command, and is left out.
 * Pages that several of them map count once for each. */
static guint64
sum_resident (Fixture *f, const char *pid)
{
  g_autofree char *status = read_process_file (f, pid, "status");
  g_autofree char *tasks = g_build_filename ("/proc", pid, "task", NULL);
  g_autoptr (GDir) dir = g_dir_open (tasks, 0, NULL);
  const char *line = strstr (status, "VmRSS:");
  gboolean is_parent = FALSE;
  guint64 total = 0;
  const char *task;

  while (dir != NULL && (task = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *name = g_build_filename ("task", task, "children", NULL);
      g_autofree char *list = read_process_file (f, pid, name);
      g_auto (GStrv) children = g_strsplit (g_strstrip (list), " ", -1);

      for (char **child = children; *child != NULL; child++)
        total += sum_resident (f, *child);
      is_parent |= children[0] != NULL;
    }

  if (is_parent && line != NULL)
    total += g_ascii_strtoull (line + strlen ("VmRSS:"), NULL, 10);
  return total;
}

static double
measure_memory (Fixture *f, const char *const *argv)
{
  Child *child = child_start (f, argv);
  g_autofree char *pid = g_strdup_printf ("%d", child_get_pid (child));
  guint64 resident;

  child_write (child, "ready\n");
  assert_line (child, "ready");
  resident = sum_resident (f, pid);
  child_finish (child);
  return assert_success (f) && assert_that (f, resident > 0) ? (double) resident * 1024 / 1e6 : -1;
}

static const Metric elapsed = { "ms", measure_time };
static const Metric memory = { "MB", measure_memory };

static const Scenario scenarios[] = {
  { "start", &elapsed, 101, "true", .floor_prefix = BWRAP, .target_ratio = 2 },
  { "memory", &memory, 5, "cat", .floor_prefix = BWRAP, .target_value = 10 },
  { "tunnel-1gib", &elapsed, 7, CURL "--proxytunnel http://allowed.test/bytes/1073741824",
    .target_ratio = 3 },
  { "fresh-tunnels-1000", &elapsed, 7,
    CURL "--proxytunnel --header Connection:\\ close http://allowed.test/?[1-1000]",
    .target_ratio = 2 },
  { "plain-requests-3000", &elapsed, 7, CURL "http://allowed.test/?[1-3000]", .target_ratio = 2 },
};

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  double first = *(const double *) a;
  double second = *(const double *) b;

  return (first > second) - (first < second);
}

static double
median (double *values, guint n)
{
  qsort (values, n, sizeof *values, compare_doubles);
  return (values[(n - 1) / 2] + values[n / 2]) / 2;
}

static GStrv
build_argv (const char *prefix, const char *command)
{
  g_autofree char *text = g_strjoin (" ", prefix != NULL ? prefix : "", command, NULL);
  GStrv argv = NULL;

  g_assert_true (g_shell_parse_argv (text, NULL, &argv, NULL));
  return argv;
}

static void
print_result (const Scenario *scenario, double floor, double value)
{
  const char *unit = scenario->metric->unit;

  g_print ("%-20s %8.1f %s %8.1f %s %6.2fx", scenario->name, floor, unit, value, unit,
           value / floor);
  if (scenario->target_ratio > 0)
    g_print ("  %gx, %s", scenario->target_ratio,
             value / floor <= scenario->target_ratio ? "met" : "MISSED");
  if (scenario->target_value > 0)
    g_print ("  %g %s, %s", scenario->target_value, unit,
             value < scenario->target_value ? "met" : "MISSED");
  g_print ("\n");
}

static gboolean
run_scenario (const Scenario *scenario, guint rounds)
{
  g_autoptr (Fixture) f = fixture_new ();
  g_autofree char *srt = g_shell_quote (harness_get_srt ());
  g_auto (GStrv) floor_argv = build_argv (scenario->floor_prefix, scenario->command);
  g_auto (GStrv) srt_argv = build_argv (srt, scenario->command);
  g_autofree double *floors = g_new (double, rounds + 1);
  g_autofree double *values = g_new (double, rounds + 1);

  set_env (f, "G_DEBUG", NULL);
  set_env (f, "G_SLICE", NULL);
  write_settings (
      f, "{'filesystem': {'allowWrite': ['.']}, 'network': {'allowedDomains': ['allowed.test']}}");

  /* Round 0 warms the caches. */
  for (guint i = 0; i <= rounds; i++)
    {
      floors[i] = scenario->metric->measure (f, (const char *const *) floor_argv);
      values[i] = scenario->metric->measure (f, (const char *const *) srt_argv);
      if (floors[i] < 0 || values[i] < 0)
        return FALSE;
    }

  print_result (scenario, median (floors + 1, rounds), median (values + 1, rounds));
  return TRUE;
}

static const Scenario *
find_scenario (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    if (g_str_equal (scenarios[i].name, name))
      return &scenarios[i];
  return NULL;
}

/* Runs all if @names is empty. */
static gboolean
run_scenarios (const char *const *names, int rounds)
{
  g_autoptr (Server) server = NULL;
  gboolean ran = TRUE;

  harness_enter_network ();
  server = server_new_http (SERVER_ADDRESS, 80, NULL);

  g_print ("%-20s %11s %11s %7s  %s\n", "median", "floor", "srt", "ratio", "target");
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    if (names[0] == NULL || g_strv_contains (names, scenarios[i].name))
      ran &= run_scenario (&scenarios[i], rounds > 0 ? (guint) rounds : scenarios[i].rounds);
  return ran;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("[SCENARIO...]");
  g_autoptr (GError) error = NULL;
  gboolean list = FALSE;
  int rounds = 0;
  const GOptionEntry options[] = {
    { "list", 0, 0, G_OPTION_ARG_NONE, &list, "Name the scenarios" },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Measure each scenario N times", "N" },
    { NULL },
  };

  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    {
      g_printerr ("%s\n", error->message);
      return 2;
    }

  for (int i = 1; i < argc; i++)
    if (find_scenario (argv[i]) == NULL)
      {
        g_printerr ("There is no scenario \"%s\"; --list names them\n", argv[i]);
        return 2;
      }

  if (!list)
    return run_scenarios ((const char *const *) argv + 1, rounds) ? 0 : 1;

  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    g_print ("%s\n", scenarios[i].name);
  return 0;
}
