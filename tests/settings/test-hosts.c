/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* These tests ask the deciding functions, and connect to nothing. */

#include "srt-host.h"
#include "support.h"

static void
test_canonical (void)
{
  static const char *const cases[][2] = {
    { "A.Test.", "a.test" },
    { "Bücher.test", "xn--bcher-kva.test" },
    { "a。test", "a.test" },
    { "１２７.0.0.1", "127.0.0.1" },
    { "[2001:DB8:0::1]", "2001:db8::1" },
    { "::ffff:7f00:1", "127.0.0.1" },
    { "_a.1b", "_a.1b" },
    { "" },
    { "." },
    { "a..test" },
    { "a.test.." },
    { "a test" },
    { "a\r.test" },
    { "a%2e.test" },
    { "fe80::1%lo" },
    { "2130706433" },
    { "0x7f.1" },
    { "0X7F000001" },
    { "127.1" },
    { "010.0.0.1" },
    { "[1.2.3.4]" },
    { "a.test:1" },
    { "a／b.test" },
    { "\xff.test" },
    { "*.test" },
  };
  g_autofree char *label = g_strnfill (64, 'a');

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *host = srt_host_canonicalize (cases[i][0], -1, NULL);

      g_assert_cmpstr (host, ==, cases[i][1]);
    }
  g_assert_null (srt_host_canonicalize ("b.test\0.a.test", 14, NULL));
  g_assert_null (srt_host_canonicalize (label, -1, NULL));
}

static void
test_connect (void)
{
  static const struct
  {
    const char *allow, *deny, *yes, *no;
  } cases[] = {
    { "' A.test. '", "", "a.test", "x.a.test" },
    { "'*.a.test'", "", "x.y.a.test", "a.test" },
    { "'*.a.test'", "", "x.a.test", "xa.test" },
    { "'a.test:443', 'b.test:80'", "", "a.test", "b.test" },
    { "'*.test'", "'B.test '", "a.test", "b.test" },
    { "'*'", "'*:22', 'bücher.test'", "db", "xn--bcher-kva.test" },
    { "'10.0.0.0/9:443'", "", "10.127.0.1", "10.128.0.1" },
    { "'[2001:db8::]/32'", "'[2001:db8::/127]:443'", "2001:db8::2", "2001:db8::1" },
    { "'::/0'", "", "2001:db8::2", "10.0.0.1" },
    { "'*'", "'203.0.113.1'", "203.0.113.2", "64:ff9b::cb00:7101" },
    { "'*'", "", "203.0.113.2", "169.254.169.254" },
    { "'*', '[::1]:443'", "", "::1", "127.0.0.1" },
    { "'*'", "", "a.test", "localhost" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SrtPolicy) policy =
          load ("{'network': {'allowedDomains': [%s], 'deniedDomains': [%s]}}", cases[i].allow,
                cases[i].deny);
      g_autoptr (SrtDecision) yes = srt_policy_check_connect (policy, cases[i].yes, 443);
      g_autoptr (SrtDecision) no = srt_policy_check_connect (policy, cases[i].no, 443);

      g_test_message ("%s, not %s", cases[i].yes, cases[i].no);
      g_assert_true (srt_decision_is_allowed (yes));
      g_assert_false (srt_decision_is_allowed (no));
    }
}

static void
test_reasons (void)
{
  g_autoptr (SrtPolicy) policy = load ("{'network': {'deniedDomainReasons': {'A.test:22': 'use "
                                       "https'},\n'deniedDomains': ['a.test:22']}}");
  g_autoptr (SrtDecision) denied = srt_policy_check_connect (policy, "a.test", 22);
  g_autoptr (SrtDecision) unlisted = srt_policy_check_connect (policy, "a.test", 443);

  g_assert_cmpstr (srt_decision_get_reason (denied), ==, "use https");
  g_assert_cmpstr (srt_decision_get_origin (denied), ==, "settings:2");
  g_assert_false (srt_decision_is_allowed (unlisted));
  g_assert_cmpstr (srt_decision_get_remedy (unlisted), ==,
                   "add \"a.test\" to network.allowedDomains");
}

static void
test_local_ports (void)
{
  static const char *const hosts[] = { "localhost", "127.0.0.1", "::1" };
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowLocalPorts': [5432, 22], 'deniedDomains': ['*:22']}}");

  for (gsize i = 0; i < G_N_ELEMENTS (hosts); i++)
    {
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (hosts[MAX (i, 1)]);
      g_autoptr (SrtDecision) listed = srt_policy_check_connect (policy, hosts[i], 5432);
      g_autoptr (SrtDecision) resolved = srt_policy_check_address (policy, hosts[i], address, 5432);
      g_autoptr (SrtDecision) unlisted = srt_policy_check_connect (policy, hosts[i], 5433);
      g_autoptr (SrtDecision) denied = srt_policy_check_connect (policy, hosts[i], 22);

      g_assert_true (srt_decision_is_allowed (listed));
      g_assert_true (srt_decision_is_allowed (resolved));
      g_assert_false (srt_decision_is_allowed (denied));
      g_assert_cmpstr (srt_decision_get_remedy (unlisted), ==,
                       "add 5433 to network.allowLocalPorts");
    }
}

static void
test_resolved (void)
{
  static const struct
  {
    const char *host, *address;
    gboolean allowed;
  } cases[] = {
    { "a.test", "203.0.113.1", TRUE },
    { "a.test", "127.0.0.1" },
    { "a.test", "::" },
    { "a.test", "::1" },
    { "a.test", "0.0.0.0" },
    { "a.test", "fe80::1" },
    { "a.test", "224.0.0.1" },
    { "a.test", "100.100.100.200" },
    { "a.test", "fd00:ec2::254" },
    { "a.test", "::ffff:127.0.0.1" },
    { "a.test", "::127.0.0.1" },
    { "a.test", "64:ff9b::a9fe:a9fe" },
    { "a.test", "2002:7f00:1::" },
    { "a.test", "64:ff9b::cb00:7101", TRUE },
    { "localhost", "::1", TRUE },
    { "localhost", "169.254.0.1" },
    { "b.localhost", "::1" },
    { "a.test", "127.0.0.2", TRUE },
    { "a.test", "127.0.0.3" },
    { "a.test", "10.0.0.5" },
    { "10.0.0.5", "10.0.0.5", TRUE },
    { "a.test", "fd12::1" },
    { "a.test", "198.51.100.7" },
  };
  g_autoptr (SrtPolicy) policy = load ("{'network': {'allowedDomains': ['*', 'localhost', "
                                       "'127.0.0.2:80', '127.0.0.3:81', '10.0.0.5'],"
                                       "'deniedDomains': ['198.51.100.0/24'], "
                                       "'deniedResolvedAddresses': ['10.0.0.0/8', 'fd12::1']}}");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (cases[i].address);
      g_autoptr (SrtDecision) decision =
          srt_policy_check_address (policy, cases[i].host, address, 80);

      g_test_message ("%s at %s", cases[i].host, cases[i].address);
      g_assert_cmpint (srt_decision_is_allowed (decision), ==, cases[i].allowed);
    }
}

static void
test_bad_patterns (void)
{
  static const char *const cases[][2] = {
    { "https://a.test/", "*write \"a.test\"" },
    { "a.test/x", "*write \"a.test\"" },
    { "https://u:secret@a.test", "*: \"...@a.test\" in*" },
    { ".a.test", "*write \"*.a.test\"" },
    { "a*.test", "*alone or first*" },
    { "2001:db8::1:443", "*brackets*" },
    { "a.test:0", "*1 to 65535*" },
    { "10.0.0.0/33", "*0 to 32" },
    { "a.test, b.test", "*one host*" },
    { "", "*empty*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *json =
          g_strdup_printf ("{'network': {'deniedDomains': ['%s']}}", cases[i][0]);

      assert_refused (json, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/settings/hosts/one-form-or-refused", test_canonical);
  g_test_add_func ("/settings/hosts/patterns-cover-only-what-they-name", test_connect);
  g_test_add_func ("/settings/hosts/denials-explain-themselves", test_reasons);
  g_test_add_func ("/settings/hosts/names-cannot-lead-to-special-addresses", test_resolved);
  g_test_add_func ("/settings/hosts/local-ports-open-loopback", test_local_ports);
  g_test_add_func ("/settings/hosts/bad-patterns-get-a-fix", test_bad_patterns);

  return g_test_run ();
}
