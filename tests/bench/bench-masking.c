/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sends 4 GiB each way through the credentials filter, and reads srt's peak memory. */

#include "harness.h"

#include <string.h>

#define SIZE "4294967296"
#define TARGET_MB 40

static double
read_peak_mb (Fixture *f, Child *child)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", child_get_pid (child));
  g_autofree char *status = read_file (f, path);
  const char *line = status != NULL ? strstr (status, "VmHWM:") : NULL;

  g_assert_nonnull (line);
  return g_ascii_strtod (line + strlen ("VmHWM:"), NULL) * 1024 / 1e6;
}

/* @command prints how many bytes got through. */
static gboolean
measure (Fixture *f, const char *name, const char *command)
{
  g_autofree char *text = g_strconcat (command, "; read; true", NULL);
  gint64 start = g_get_monotonic_time ();
  Child *child = start_srt (f, "-c", text);
  gboolean complete = assert_line (child, SIZE);
  double seconds = (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
  double peak = read_peak_mb (f, child);

  child_finish (child);
  g_print ("%-24s %6.1f s %6.1f MB  %d MB, %s\n", name, seconds, peak, TARGET_MB,
           peak <= TARGET_MB ? "met" : "MISSED");
  return complete;
}

static gboolean
run_transfers (gboolean secure)
{
  g_autoptr (Fixture) f = fixture_new ();
  g_autoptr (Server) server =
      (secure ? server_new_https : server_new_http) (SERVER_ADDRESS, secure ? 443 : 80, NULL);

  set_env (f, "G_DEBUG", NULL);
  set_env (f, "G_SLICE", NULL);
  set_env (f, "TOKEN", "0123456789abcdefghijklmnopqrstuvwxyzABCD");
  set_env (f, "URL", secure ? "https://allowed.test" : "http://allowed.test");
  if (secure)
    write_file (f, "server.pem", server_get_certificate (server));
  write_settings (f,
                  "{'network': {'allowedDomains': ['allowed.test'] %s}, 'credentials': "
                  "{'allowPlaintextInject': true, 'envVars': [{'name': 'TOKEN', 'mode': 'mask'}]}}",
                  secure ? ", 'tlsTerminate': {'extraCaCertPaths': ['server.pem']}" : "");
  run_outside (f, "truncate -s " SIZE " large");

  return measure (f, secure ? "masked-tls-upload-4gib" : "masked-upload-4gib",
                  "curl -fsS -T large $URL/count") &&
         measure (f, secure ? "masked-tls-download-4gib" : "masked-download-4gib",
                  "curl -fsS -o /dev/null -w '%{size_download}\\n' $URL/bytes/" SIZE);
}

int
main (void)
{
  harness_enter_network ();
  return run_transfers (FALSE) && run_transfers (TRUE) ? 0 : 1;
}
