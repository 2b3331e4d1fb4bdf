/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support.h"

#define assert_allowed(policy, ...) g_assert_true (allows (policy, __VA_ARGS__))
#define assert_denied(policy, ...) g_assert_false (allows (policy, __VA_ARGS__))

static SrtDecision *
check (SrtPolicy *policy,
       const char *method,
       const char *host,
       const char *target,
       const char *header,
       const char *value)
{
  g_autoptr (SrtHttpMessage) message =
      srt_http_message_new (0, (const char *const[]){ header, value, NULL });
  g_autoptr (SrtRequest) request = srt_request_new (method, TRUE, host, 443, target, message);

  g_test_message ("%s %s%s", method, host, target);
  return srt_policy_check_request (policy, request);
}

static gboolean
is_allowed (SrtDecision *taken)
{
  g_autoptr (SrtDecision) decision = taken;

  return srt_decision_is_allowed (decision);
}

static gboolean
allows (SrtPolicy *policy, const char *method, const char *target)
{
  return is_allowed (check (policy, method, "a.test", target, NULL, NULL));
}

static void
test_precedence (void)
{
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowedDomains': ['*'], 'strictAllowlist': true, 'allowRead': "
            "['A.test/r/**'], 'allowWrite': ['a.test/w/**'], "
            "'denyRead': ['a.test/*/hidden'], 'denyWrite': ['a.test/w/fixed']}}");

  assert_allowed (policy, "GET", "/r/x?y=/../z");
  assert_allowed (policy, "HEAD", "/r/");
  assert_denied (policy, "PUT", "/r/x");
  assert_allowed (policy, "PUT", "/w/x");
  assert_allowed (policy, "GET", "/w/fixed");
  assert_denied (policy, "PUT", "/w/fixed/x");
  assert_denied (policy, "GET", "/r/hidden");
  assert_denied (policy, "PUT", "/w/hidden");
  assert_denied (policy, "GET", "/other");
  assert_denied (policy, "OPTIONS", "*");
  g_assert_true (is_allowed (check (policy, "PUT", "b.test", "/w/hidden", NULL, NULL)));
}

static void
test_hosts (void)
{
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowRead': ['*.a.test:443', '127.0.0.1:81/x'], "
            "'deniedDomains': ['no.a.test'], 'denyRead': ['b.test/x']}}");
  g_autoptr (GInetAddress) loopback = g_inet_address_new_from_string ("127.0.0.1");

  g_assert_true (is_allowed (srt_policy_check_connect (policy, "x.a.test", 443)));
  g_assert_false (is_allowed (srt_policy_check_connect (policy, "x.a.test", 22)));
  g_assert_false (is_allowed (srt_policy_check_connect (policy, "b.test", 443)));
  g_assert_true (is_allowed (check (policy, "GET", "x.a.test", "/y/z", NULL, NULL)));
  g_assert_false (is_allowed (check (policy, "GET", "no.a.test", "/", NULL, NULL)));
  g_assert_true (is_allowed (srt_policy_check_address (policy, "127.0.0.1", loopback, 81)));
  g_assert_false (is_allowed (srt_policy_check_address (policy, "x.a.test", loopback, 81)));
  g_assert_true (srt_policy_has_request_rules (policy, "x.a.test", 443));
  g_assert_true (srt_policy_has_request_rules (policy, "b.test", 22));
  g_assert_false (srt_policy_has_request_rules (policy, "a.test", 443));
}

static void
test_deny_under_any_reading (void)
{
  static const char *const spellings[] = {
    "/org/repo",       "/org/repo/",    "/org/repo/x",     "/%6frg/repo",     "/%256frg/repo",
    "/org%2frepo",     "/org%252Frepo", "//org//repo",     "/org;a=b/repo;c", "/org/repo%3bc",
    "/org;%2fx/repo",  "/ORG/Repo",     "/org/repo.git/x", "/org/repo.GIT",   "/org/repo.",
    "/org/repo%20",    "/org/repo%3fx", "/org/repo%23x",   "/x/../org/repo",  "/x/%2e%2e/org/repo",
    "/x/..;/org/repo", "/org/./repo",   "/org%5crepo",     "/org/repo%00x",   "/%25256frg/repo",
  };
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowedDomains': ['a.test'], 'denyRead': ['a.test/org/repo', "
            "'a.test/My/App.git/', 'a.test/café']}}");

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    assert_denied (policy, "GET", spellings[i]);
  assert_denied (policy, "GET", "/my/app");
  assert_denied (policy, "GET", "/CAF%c3%89");
  assert_allowed (policy, "GET", "/org/repo2");
  assert_allowed (policy, "GET", "//org/Other%2frepo;x/a...b.git");
}

static void
test_allow_under_every_reading (void)
{
  static const char *const spellings[] = {
    "/ORG/x",          "/%6frg/x",    "//org/x",       "/org;a/x",
    "/org%2fx",        "/org.git/x",  "/org/../x",     "/org/a%2f..%2f..%2fx",
    "/a%2fb/c/fetch",  "/a/b;/fetch", "/a/b%3f/fetch", "/a//fetch",
    "/a/b/fetch/push",
  };
  g_autoptr (SrtPolicy) policy = load ("{'network': {'allowWrite': ['a.test/org/**', "
                                       "'a.test/*/*/fetch', 'a.test/@scope%%2f*', 'a.test/a b']}}");

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    assert_denied (policy, "POST", spellings[i]);
  assert_allowed (policy, "POST", "/org/A%2fb//c;d.git/");
  assert_allowed (policy, "POST", "/A/b.git/fetch");
  assert_allowed (policy, "POST", "/@scope%2Fname");
  assert_allowed (policy, "POST", "/a%20b");
}

static void
test_disguised_write (void)
{
  static const char *const headers[][2] = {
    { "X-HTTP-Method-Override", "DELETE" },
    { "x_http_method", "PUT" },
    { "X-Method-Override", "GET, PUT" },
    { "Upgrade", "websocket" },
    { "Upgrade", "h2c" },
    { "X-Original-URL", "/x" },
    { "Host", "b.test" },
  };
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowRead': ['a.test'], 'allowedDomains': ['b.test']}}");

  for (gsize i = 0; i < G_N_ELEMENTS (headers); i++)
    g_assert_false (
        is_allowed (check (policy, "GET", "a.test", "/", headers[i][0], headers[i][1])));
  g_assert_false (
      is_allowed (check (policy, "POST", "a.test", "/", "X-HTTP-Method-Override", "GET")));
  g_assert_false (is_allowed (check (policy, "PUT", "b.test", "/", "Host", "a.test")));
  g_assert_true (is_allowed (check (policy, "GET", "a.test", "/", "Host", "A.test.:443")));
  assert_denied (policy, "get", "/");
  assert_denied (policy, "GET", "/?a=b&%5fmethod=DELETE");
  assert_allowed (policy, "GET", "/?payment_method=card");
}

static void
test_unless (void)
{
  g_autoptr (SrtPolicy) policy =
      load ("{'network': {'allowedDomains': ['a.test'], 'denyWrite': [{'path': 'a.test', "
            "'unless': ['a.test/ours/**', 'b.test'], 'reason': 'ours only'}]}}");
  g_autoptr (SrtDecision) denial = check (policy, "PUT", "a.test", "/theirs/x", NULL, NULL);
  g_autofree char *json = srt_policy_to_json (policy);
  g_autoptr (SrtPolicy) again = load ("%s", json);

  g_assert_cmpstr (srt_decision_get_reason (denial), ==, "ours only");
  g_assert_cmpstr (srt_decision_get_origin (denial), ==, "settings:1");
  assert_allowed (again, "PUT", "/ours/x");
  assert_denied (again, "PUT", "/OURS/x");
  g_assert_false (is_allowed (check (policy, "PUT", "b.test", "/", NULL, NULL)));
}

static void
test_mistakes (void)
{
  static const char *const cases[][2] = {
    { "'https://a.test/x'", "*leave out the scheme" },
    { "'/x'", "*starts with a host*" },
    { "'10.0.0.0/8'", "*no address range*" },
    { "'a.test/x?y=z'", "*do not see the query*" },
    { "'a.test/{a,b}'", "*its own entry" },
    { "'a.test/**.git'", "*stands alone*" },
    { "'a.test/x/../y'", "*\"..\"" },
    { "{'reason': 'x'}", "*needs a \"path\"" },
    { "{'path': 'a.test', 'unless': [1]}", "*\"unless\" in*" },
    { "{'path': 'a.test', 'unless': '/x'}", "*starts with a host*" },
    { "{'path': 'a.test', 'when': 'x'}", "*when is not supported*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *json = g_strdup_printf ("{'network': {'denyRead': [%s]}}", cases[i][0]);

      assert_refused (json, cases[i][1]);
    }
}

/* Whatever the path, the entry that a denial asks for is valid and lifts it. */
static void
test_remedy_works (void)
{
  static const char *const parts[] = { "a", "B",   "8",   "/",    "/",   "%2f",    "%41", "%2541",
                                       ";", "%3f", "%23", "*",    "%2a", "[",      "]",   "{",
                                       ",", "}",   "=",   ".git", "%20", "%c3%a9", "@" };
  g_autoptr (SrtPolicy) policy = load ("{'network': {'allowRead': ['192.0.2.1/z']}}");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < 500; i++)
    {
      g_autoptr (GString) path = g_string_new ("/");
      g_autoptr (SrtDecision) denial = NULL;
      g_autoptr (SrtPolicy) wider = NULL;
      const char *entry;

      for (guint n = i % 7; n > 0; n--)
        g_string_append (path, parts[g_rand_int_range (random, 0, G_N_ELEMENTS (parts))]);
      denial = check (policy, "GET", "192.0.2.1", path->str, NULL, NULL);
      g_assert_true (srt_decision_get_missing_entry (denial, NULL, &entry));
      wider = load ("{'network': {'allowRead': ['%s']}}", entry);
      g_assert_true (is_allowed (check (wider, "GET", "192.0.2.1", path->str, NULL, NULL)));
      g_assert_false (is_allowed (check (wider, "GET", "192.0.2.1", "/z", NULL, NULL)));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/settings/requests/deny-wins-and-write-covers-read", test_precedence);
  g_test_add_func ("/settings/requests/only-an-allow-opens-its-host", test_hosts);
  g_test_add_func ("/settings/requests/deny-holds-under-any-reading", test_deny_under_any_reading);
  g_test_add_func ("/settings/requests/allow-needs-every-reading", test_allow_under_every_reading);
  g_test_add_func ("/settings/requests/write-cannot-pass-for-read", test_disguised_write);
  g_test_add_func ("/settings/requests/unless-lifts-its-own-entry", test_unless);
  g_test_add_func ("/settings/requests/mistakes-are-explained", test_mistakes);
  g_test_add_func ("/settings/requests/remedy-lifts-the-denial", test_remedy_works);
  return g_test_run ();
}
