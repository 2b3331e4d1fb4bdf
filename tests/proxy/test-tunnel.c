/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "wire.h"

#include <sys/socket.h>

static void
test_half_close (Fixture *f)
{
  g_autoptr (Wire) wire = wire_new (f);

  for (guint client_first = 0; client_first < 2; client_first++)
    {
      g_auto (Ends) ends = open_tunnel (wire);
      GSocket *first = client_first ? ends.client : ends.server;
      GSocket *second = client_first ? ends.server : ends.client;

      send_text (first, "question");
      g_socket_shutdown (first, FALSE, TRUE, NULL);
      expect_text (second, "question");
      expect_end (second);
      send_text (second, "answer");
      g_socket_close (second, NULL);
      expect_text (first, "answer");
      expect_end (first);
    }
}

static void
test_reset (Fixture *f)
{
  g_autoptr (Wire) wire = wire_new (f);
  g_auto (Ends) ends = open_tunnel (wire);

  send_text (ends.server, "last words");
  reset_socket (ends.server);
  expect_text (ends.client, "last words");
  expect_reset (ends.client);
}

static void
test_urgent_byte (Fixture *f)
{
  g_autoptr (Wire) wire = wire_new (f);
  g_auto (Ends) ends = open_tunnel (wire);

  g_assert_no_errno (send (g_socket_get_fd (ends.client), "a!", 2, MSG_OOB));
  send_text (ends.client, "b");
  expect_text (ends.server, "ab");
}

static void
test_last_bytes (Fixture *f)
{
  g_autoptr (Wire) wire = wire_new (f);
  g_auto (Ends) ends = open_tunnel (wire);

  send_text (ends.client, "goodbye");
  wire_stop (wire);
  expect_text (ends.server, "goodbye");
  expect_end (ends.server);
}

#define PATTERN_PERIOD 251
#define BLOCK_SIZE ((gsize) PATTERN_PERIOD * 256)

/* Writes until nothing more is taken, which shows back-pressure. */
static gsize
stall (GSocket *socket, const char *pattern)
{
  gsize total = 0;

  while (g_socket_condition_timed_wait (socket, G_IO_OUT, 20 * G_TIME_SPAN_MILLISECOND, NULL, NULL))
    {
      gssize sent =
          g_socket_send (socket, pattern + total % PATTERN_PERIOD, BLOCK_SIZE, NULL, NULL);

      g_assert_cmpint (sent, >, 0);
      total += (gsize) sent;
      g_assert_cmpuint (total, <, 128 << 20);
    }
  return total;
}

/* There are more of them than pipes, so the last ones copy. */
static void
test_stalled_tunnels (Fixture *f)
{
  g_autoptr (Wire) wire = wire_new (f);
  g_autofree char *pattern = g_malloc (BLOCK_SIZE + PATTERN_PERIOD);
  Ends ends[11];
  gsize sizes[G_N_ELEMENTS (ends)];

  for (gsize i = 0; i < BLOCK_SIZE + PATTERN_PERIOD; i++)
    pattern[i] = (char) (i % PATTERN_PERIOD);
  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    {
      ends[i] = open_tunnel (wire);
      sizes[i] = stall (ends[i].server, pattern);
      g_socket_shutdown (ends[i].server, FALSE, TRUE, NULL);
      send_text (ends[i].client, "the other way");
      expect_text (ends[i].server, "the other way");
    }
  for (gsize i = G_N_ELEMENTS (ends); i-- > 0;)
    {
      for (gsize done = 0; done < sizes[i]; done += BLOCK_SIZE)
        expect_bytes (ends[i].client, pattern, MIN (BLOCK_SIZE, sizes[i] - done));
      expect_end (ends[i].client);
      ends_clear (&ends[i]);
    }
}

typedef struct
{
  const char *name;
  const char *request;
  gsize request_size;
  const char *reply;
  gsize reply_size;
} Handshake;

#define SOCKS(address) BYTES ("\5\1\0\5\1\0" address "\0\120early")
#define SOCKS_REPLY(code) BYTES ("\5\0\5" code "\0\1\0\0\0\0\0\0")

static const Handshake accepted[] = {
  { "connect", BYTES (CONNECT "early"), BYTES (ESTABLISHED) },
  { "connect-upper-case", BYTES ("CONNECT ALLOWED.test.:80 HTTP/1.0\r\n\r\nearly"),
    BYTES (ESTABLISHED) },
  { "socks", SOCKS ("\3\14allowed.test"), SOCKS_REPLY ("\0") },
  { "socks-upper-case", SOCKS ("\3\14ALLOWED.TEST"), SOCKS_REPLY ("\0") },
  { "socks-final-dot", SOCKS ("\3\15allowed.test."), SOCKS_REPLY ("\0") },
};

static const Handshake refused[] = {
  { "connect", BYTES ("CONNECT denied.test:80 HTTP/1.1\r\n\r\n"),
    BYTES ("HTTP/1.1 403 Forbidden\r\nX-Proxy-Error: blocked-by-allowlist\r\n") },
  { "connect-closed-port", BYTES ("CONNECT allowed.test:81 HTTP/1.1\r\n\r\n"),
    BYTES ("HTTP/1.1 502 Bad Gateway\r\nX-Proxy-Error: connection-refused\r\n") },
  { "socks", SOCKS ("\3\13denied.test"), SOCKS_REPLY ("\2") },
  { "socks-address", SOCKS ("\1\300\0\2\12"), SOCKS_REPLY ("\2") },
  { "socks-nul", SOCKS ("\3\16allowed.test\0x"), SOCKS_REPLY ("\1") },
  { "socks-cr", SOCKS ("\3\15allowed.test\r"), SOCKS_REPLY ("\1") },
  { "socks-percent", SOCKS ("\3\16allowed.test%x"), SOCKS_REPLY ("\1") },
  { "socks-no-method", BYTES ("\5\1\1"), BYTES ("\5\377") },
};

static void
test_accepted (Fixture *f, gconstpointer data)
{
  const Handshake *row = data;
  g_autoptr (Wire) wire = wire_new (f);
  g_auto (Ends) ends = { wire_connect (wire) };

  send_bytes (ends.client, row->request, row->request_size);
  g_socket_shutdown (ends.client, FALSE, TRUE, NULL);
  expect_bytes (ends.client, row->reply, row->reply_size);
  ends.server = wire_accept (wire);
  expect_text (ends.server, "early");
  expect_end (ends.server);
}

static void
test_refused (Fixture *f, gconstpointer data)
{
  const Handshake *row = data;
  g_autoptr (Wire) wire = wire_new (f);
  g_auto (Ends) other = open_tunnel (wire);
  g_autoptr (GSocket) client = wire_connect (wire);

  send_bytes (client, row->request, row->request_size);
  expect_bytes (client, row->reply, row->reply_size);
  g_free (read_rest (client));
  wire_expect_no_connection (wire);
  send_text (other.client, "still here");
  expect_text (other.server, "still here");
}

static void
add_handshakes (const char *group,
                const Handshake *rows,
                gsize n_rows,
                void (*test) (Fixture *f, gconstpointer data))
{
  for (gsize i = 0; i < n_rows; i++)
    {
      g_autofree char *path = g_strconcat (group, rows[i].name, NULL);

      harness_add_data (path, test, &rows[i]);
    }
}

int
main (int argc, char **argv)
{
  harness_init (argc, argv);
  harness_enter_network ();
  add_handshakes ("/proxy/tunnel/accepted/", accepted, G_N_ELEMENTS (accepted), test_accepted);
  add_handshakes ("/proxy/tunnel/refused/", refused, G_N_ELEMENTS (refused), test_refused);
  harness_add ("/proxy/tunnel/half-close", test_half_close);
  harness_add ("/proxy/tunnel/reset-is-passed-on", test_reset);
  harness_add ("/proxy/tunnel/urgent-byte-does-not-stall", test_urgent_byte);
  harness_add ("/proxy/tunnel/last-bytes-outlive-the-command", test_last_bytes);
  harness_add ("/proxy/tunnel/stalled-ones-lose-nothing", test_stalled_tunnels);
  return g_test_run ();
}
