/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-dns.h"

#include <string.h>

#define HEADER "\x12\x34\1\0\0\1\0\0\0\0\0\0"
#define TYPE_A "\0\0\1\0\1"
#define PACKET(text) text, sizeof (text) - 1

static const char ordinary[] = HEADER "\1a\4test" TYPE_A;

/* From a copy of the exact size, so that a sanitizer sees a read past the end. */
static gboolean
parse (gconstpointer packet, gsize length, SrtDnsQuery *query)
{
  g_autofree guint8 *copy = g_memdup2 (packet, length);

  return srt_dns_parse_query (copy, length, query);
}

static void
test_names (void)
{
  static const struct
  {
    const char *packet;
    gsize length;
    const char *name;
  } rows[] = {
    { PACKET (ordinary), "a.test" },
    { PACKET (HEADER "\1a" TYPE_A "more records"), "a" },
    { PACKET (HEADER TYPE_A), "" },
    { PACKET (HEADER "\3a.b" TYPE_A), "" },
    { PACKET (HEADER "\3a\0b" TYPE_A), "" },
    { PACKET (HEADER "\1a\0\0\1\0\3"), "" },
    { PACKET (HEADER "\xc0\x0c" TYPE_A), NULL },
    { PACKET ("\0\0\x80\0\0\1\0\0\0\0\0\0\1a" TYPE_A), NULL },
    { PACKET ("\0\0\x28\0\0\1\0\0\0\0\0\0\1a" TYPE_A), NULL },
    { PACKET ("\0\0\0\0\0\2\0\0\0\0\0\0\1a" TYPE_A), NULL },
  };
  SrtDnsQuery query;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    g_assert_cmpstr (parse (rows[i].packet, rows[i].length, &query) ? query.name : NULL, ==,
                     rows[i].name);
  for (gsize length = 0; length < sizeof ordinary - 1; length++)
    g_assert_false (parse (ordinary, length, &query));
}

static void
test_longest_name (void)
{
  for (guint last = 60; last <= 64; last++)
    {
      g_autoptr (GString) packet = g_string_new_len (PACKET (HEADER));
      SrtDnsQuery query;

      for (guint i = 0; i < 4; i++)
        g_string_append_printf (packet, "%c%0*d", i < 3 ? 63 : last, i < 3 ? 63 : (int) last, 0);
      g_string_append_len (packet, PACKET (TYPE_A));
      g_assert_cmpint (parse (packet->str, packet->len, &query), ==, 3 * 64 + last <= 253);
    }
}

static void
test_answer (void)
{
  static const char expected[] =
      "\x12\x34\x81\x80\0\1\0\1\0\0\0\0\1a\4test" TYPE_A "\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4\1\2\3\4";
  guint8 packet[SRT_DNS_MAX_PACKET];
  SrtDnsQuery query;
  gsize length;

  memcpy (packet, ordinary, sizeof ordinary);
  g_assert_true (parse (PACKET (ordinary), &query));
  length = srt_dns_make_answer (packet, &query, TRUE, (const guint8 *) "\1\2\3\4", 4);
  g_assert_cmpmem (packet, length, expected, sizeof expected - 1);

  g_assert_cmpuint (srt_dns_make_answer (packet, &query, FALSE, NULL, 0), ==, sizeof ordinary - 1);
  g_assert_cmpuint (packet[3], ==, 0x83);
  g_assert_cmpuint (packet[7], ==, 0);
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  static const guint8 address[16];
  guint n_parsed = 0;

  for (guint i = 0; i < 5000; i++)
    {
      guint8 packet[SRT_DNS_MAX_PACKET] = HEADER;
      gsize length = g_rand_int_range (random, 12, sizeof packet + 1);
      SrtDnsQuery query;

      for (gsize at = 12; at < length; at++)
        packet[at] = g_rand_int_range (random, 0, 66);
      if (!parse (packet, length, &query))
        continue;

      n_parsed++;
      g_assert_cmpuint (query.length, <=, length);
      g_assert_cmpuint (strlen (query.name), <=, 253);
      g_assert_cmpuint (srt_dns_make_answer (packet, &query, TRUE, address, 16), <=, sizeof packet);
    }
  g_assert_cmpuint (n_parsed, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/linux/dns/only-plain-queries-parse", test_names);
  g_test_add_func ("/linux/dns/longest-name", test_longest_name);
  g_test_add_func ("/linux/dns/answer", test_answer);
  g_test_add_func ("/linux/dns/random-packets-stay-in-bounds", test_random);
  return g_test_run ();
}
