/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-local-ports.h"

#include <stdio.h>
#include <string.h>

#define TCP_STATE_LISTEN 0x0a

/* @host is canonical. Connecting to the unspecified address reaches loopback too. */
gboolean
srt_host_is_loopback (const char *host)
{
  g_autoptr (GInetAddress) address =
      g_hostname_is_ip_address (host) ? g_inet_address_new_from_string (host) : NULL;

  return address != NULL
             ? g_inet_address_get_is_loopback (address) || g_inet_address_get_is_any (address)
             : g_str_equal (host, "localhost");
}

static gboolean
allows (SrtPolicy *policy, const char *host, guint16 port)
{
  g_autoptr (SrtDecision) decision = srt_policy_check_connect (policy, host, port);

  return srt_decision_is_allowed (decision);
}

/* A command that connects to a loopback @address may have written "localhost". Returns whichever
 * the policy allows, or NULL. The name is better, as the server may have only one address. */
const char *
srt_local_port_get_allowed_name (SrtPolicy *policy, const char *address, guint16 port)
{
  if (allows (policy, "localhost", port))
    return "localhost";

  return allows (policy, address, port) ? address : NULL;
}

/* @hex is an address as the kernel's tables have it: 32-bit words, each in the host's order. */
static gboolean
covers_loopback (const char *hex)
{
  guint32 words[4] = { 0 };
  gsize n_words = MIN (strlen (hex) / 8, G_N_ELEMENTS (words));
  g_autoptr (GInetAddress) address = NULL;
  g_autofree char *text = NULL;
  g_autofree char *host = NULL;

  for (gsize i = 0; i < n_words; i++)
    {
      g_autofree char *word = g_strndup (hex + 8 * i, 8);

      words[i] = (guint32) g_ascii_strtoull (word, NULL, 16);
    }

  address = g_inet_address_new_from_bytes (
      (const guint8 *) words, n_words == 1 ? G_SOCKET_FAMILY_IPV4 : G_SOCKET_FAMILY_IPV6);
  text = g_inet_address_to_string (address);
  host = srt_host_canonicalize (text, -1, NULL);
  return host != NULL && srt_host_is_loopback (host);
}

static gboolean
table_has_listener (const char *path, guint16 port)
{
  FILE *table = fopen (path, "re");
  gboolean found = FALSE, listening = TRUE;
  char line[256];

  /* "N: ADDRESS:PORT ADDRESS:PORT STATE ...", under a heading. Listeners come first. */
  while (table != NULL && listening && !found && fgets (line, sizeof line, table) != NULL)
    {
      g_auto (GStrv) fields = g_strsplit_set (g_strchug (line), ": ", 8);

      if (g_strv_length (fields) == 8 && g_ascii_isdigit (fields[0][0]))
        {
          listening = g_ascii_strtoull (fields[6], NULL, 16) == TCP_STATE_LISTEN;
          found = listening && g_ascii_strtoull (fields[3], NULL, 16) == port &&
                  covers_loopback (fields[2]);
        }
    }

  if (table != NULL)
    fclose (table);

  return found;
}

/* Whether anything listens at @port of the host's loopback, found without connecting to it. */
gboolean
srt_local_port_is_served (guint16 port)
{
  return table_has_listener ("/proc/net/tcp", port) || table_has_listener ("/proc/net/tcp6", port);
}

/* On the host, such a port leads only back into the sandbox. */
gboolean
srt_local_port_is_published (SrtPolicy *policy, guint16 port)
{
  g_autoptr (GVariant) setting = srt_policy_lookup (policy, "network.publishPorts");
  gsize n_numbers;
  const gint64 *numbers = g_variant_get_fixed_array (setting, &n_numbers, sizeof *numbers);

  for (gsize i = 0; i < n_numbers; i++)
    if (numbers[i] == port)
      return TRUE;

  return FALSE;
}

static void
add_port (GArray *ports, SrtPolicy *policy, guint16 port)
{
  if (srt_local_port_is_published (policy, port))
    return;

  for (guint i = 0; i < ports->len; i++)
    if (g_array_index (ports, guint16, i) == port)
      return;

  g_array_append_val (ports, port);
}

/* Lists, as guint16, the loopback ports that the settings name one by one. */
GArray *
srt_local_ports_list (SrtPolicy *policy)
{
  static const char *const prefixes[] = { "localhost:", "127.0.0.1:", "[::1]:" };
  g_autoptr (GVariant) numbers = srt_policy_lookup (policy, "network.allowLocalPorts");
  g_autoptr (GVariant) domains = srt_policy_lookup (policy, "network.allowedDomains");
  g_autofree const char **entries = g_variant_get_strv (domains, NULL);
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (guint16));

  for (gsize i = 0; i < g_variant_n_children (numbers); i++)
    {
      gint64 port;

      g_variant_get_child (numbers, i, "x", &port);
      add_port (ports, policy, (guint16) port);
    }

  for (const char **entry = entries; *entry != NULL; entry++)
    for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
      if (g_ascii_strncasecmp (*entry, prefixes[i], strlen (prefixes[i])) == 0)
        add_port (ports, policy,
                  (guint16) g_ascii_strtoull (*entry + strlen (prefixes[i]), NULL, 10));

  return ports;
}
