/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shows how the cost of settings grows with their size. The figures are for one entry or one
 * match, so a column that stays level means linear loading, or matching without a scan. */

#include <sandbox-runtime.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_MATCHES 100000

static char *
make_settings (guint n_entries)
{
  GString *json = g_string_new ("{\"network\": {\"allowedDomains\": [\n");

  for (guint i = 0; i < n_entries; i++)
    g_string_append_printf (json, "\"%sh%06u.test\",\n", i % 2 == 0 ? "" : "*.", i);

  return g_string_free (g_string_append (json, "]}}"), FALSE);
}

static double
get_peak_bytes (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return (double) usage.ru_maxrss;
#else
  return (double) usage.ru_maxrss * 1024;
#endif
}

static double
time_matches (SrtPolicy *policy, guint first, guint count, gboolean allowed)
{
  gint64 start = g_get_monotonic_time ();

  for (guint i = 0; i < N_MATCHES; i++)
    {
      g_autofree char *host =
          g_strdup_printf ("%sh%06u.test", i % 2 == 0 ? "" : "a.", first + i % count);
      g_autoptr (SrtDecision) decision = srt_policy_check_connect (policy, host, 443);

      g_assert_true (srt_decision_is_allowed (decision) == allowed);
    }

  return (double) (g_get_monotonic_time () - start) / N_MATCHES;
}

static void
measure (guint n_entries)
{
  g_autofree char *json = make_settings (n_entries);
  g_autoptr (GError) error = NULL;
  double before = get_peak_bytes ();
  gint64 start = g_get_monotonic_time ();
  g_autoptr (SrtPolicy) policy = srt_policy_new_from_json (json, "/", &error);
  double load = (double) (g_get_monotonic_time () - start);
  double bytes = get_peak_bytes () - before;

  g_assert_no_error (error);
  g_print ("%8u %8.1f %10.2f %12.0f %8.2f %8.2f\n", n_entries, load / 1000, load / n_entries,
           bytes / n_entries, time_matches (policy, 0, n_entries, TRUE),
           time_matches (policy, n_entries, n_entries, FALSE));
}

int
main (void)
{
  g_print ("%8s %8s %10s %12s %8s %8s\n", "entries", "load ms", "us/entry", "bytes/entry", "us/hit",
           "us/miss");

  /* A process for each size, because the peak of memory never falls. */
  for (guint n_entries = 10000; n_entries <= 100000; n_entries *= 10)
    {
      pid_t pid = fork ();
      int status;

      if (pid == 0)
        {
          measure (n_entries);
          return 0;
        }
      if (pid < 0 || waitpid (pid, &status, 0) != pid || status != 0)
        return 1;
    }

  return 0;
}
