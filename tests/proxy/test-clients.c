/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The policy as curl and git meet it. */

#include "harness.h"

#define CURL "curl -gsS --noproxy '' "
#define BLOCKED "Connection blocked by network allowlist"

/* Plain HTTP through each carrier, CONNECT and SOCKS5. */
static const char *const ways[] = { "", "-X DELETE", "-p", "-x \"$ALL_PROXY\"" };

typedef struct
{
  const char *name;
  const char *network;
  const char *allowed;
  const char *refused;
} Rule;

static const Rule rules[] = {
  { "name", "'allowedDomains': ['allowed.test']", "allowed.test", "sub.allowed.test" },
  { "wildcard", "'allowedDomains': ['*.allowed.test']", "sub.allowed.test", "allowed.test" },
  { "port", "'allowedDomains': ['allowed.test:80', 'denied.test:81']", "allowed.test",
    "denied.test" },
  { "deny-wins", "'allowedDomains': ['*'], 'deniedDomains': ['denied.test']", "allowed.test",
    "DENIED.test." },
  { "address", "'allowedDomains': ['" SERVER_ADDRESS "']", SERVER_ADDRESS, OTHER_ADDRESS },
  { "name-of-loopback", "'allowedDomains': ['*']", "allowed.test", "loopback.test" },
  { "denied-address", "'allowedDomains': ['*'], 'deniedResolvedAddresses': ['" OTHER_ADDRESS "']",
    "both.test", "other.test" },
};

static void
test_rule (Fixture *f, gconstpointer data)
{
  const Rule *rule = data;
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
  g_autoptr (Server) other = server_new_http (OTHER_ADDRESS, 80, NULL);
  g_autoptr (Server) loopback = server_new_http ("127.0.0.1", 80, NULL);

  write_settings (f, "{'network': {%s}}", rule->network);
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      run_inside (f, CURL "-f %s http://%s/", ways[i], rule->allowed);
      assert_output (f, "hello\n");
      run_inside (f, CURL "-f %s http://%s/", ways[i], rule->refused);
      assert_failure (f);
    }
  run_inside (f, CURL "http://%s/", rule->refused);
  assert_out_has (f, BLOCKED);
  assert_that (f, server_count_connections (server) == G_N_ELEMENTS (ways));
  assert_that (f, server_count_connections (other) + server_count_connections (loopback) == 0);
}

static void
test_empty_list (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  write_settings (f, "{'network': {'allowedDomains': []}}");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      run_inside (f, CURL "-f %s http://allowed.test/", ways[i]);
      assert_failure (f);
    }
  run_inside (f, "curl -fsS --noproxy '*' http://" SERVER_ADDRESS "/");
  assert_failure (f);
  assert_that (f, server_count_connections (server) == 0);
  run_outside (f, "curl -fsS http://allowed.test/");
  assert_output (f, "hello\n");
}

/* curl would rewrite the number itself, were it in the URL. */
static void
test_address_as_number (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
  g_autoptr (Server) loopback = server_new_http ("127.0.0.1", 80, NULL);

  write_settings (f, "{'network': {'allowedDomains': ['*'], 'deniedDomains': ['127.0.0.1']}}");
  run_inside (f, CURL "-f --request-target http://allowed.test/ http://a.test/");
  assert_output (f, "hello\n");
  run_inside (f, CURL "-f --request-target http://2130706433/ http://a.test/");
  assert_failure (f);
  assert_that (f, server_count_connections (loopback) == 0);
}

static void
test_ipv6 (Fixture *f)
{
  g_autoptr (Server) server = NULL;

  if (!harness_has_ipv6 ())
    {
      g_test_skip ("This kernel has no IPv6");
      return;
    }
  server = server_new_http (SERVER_ADDRESS6, 80, NULL);
  write_settings (f, "{'network': {'allowedDomains': ['[" SERVER_ADDRESS6 "]']}}");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      run_inside (f, CURL "%s 'http://[" SERVER_ADDRESS6 "]/'", ways[i]);
      assert_output (f, "hello\n");
    }
}

static void
test_next_address (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  write_settings (f, "{'network': {'allowedDomains': ['*.test']}}");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      run_inside (f, CURL "%s http://both.test/", ways[i]);
      assert_output (f, "hello\n");
    }
  run_inside (f, CURL "-i http://absent.test/");
  assert_out_has (f, "X-Proxy-Error: name-not-resolved");
}

static void
test_large_bodies (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  write_settings (f, "{'network': {'allowedDomains': ['allowed.test']}}");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      run_inside (f, CURL "%s allowed.test/bytes/50000000 | " CURL "%s -T - allowed.test/count",
                  ways[i], ways[i]);
      assert_output (f, "50000000\n");
    }
}

static void
test_first_moment (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  write_settings (f, "{'network': {'allowedDomains': ['allowed.test']}}");
  for (guint i = 0; i < 200 && !g_test_failed (); i++)
    {
      run_srt (f, "bash", "-c",
               "exec 3<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:} && "
               "printf 'CONNECT allowed.test:80 HTTP/1.1\\r\\n\\r\\n' >&3 && read -r _ s _ <&3 && "
               "echo $s");
      assert_output (f, "200\n");
    }
}

static void
test_libsoup_on_demand (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
  g_autofree char *maps = NULL;
  Child *srt;

  write_settings (f, "{'network': {'allowedDomains': ['allowed.test']}}");
  srt = start_srt (f, "-c", "curl -sp allowed.test; read a; curl -s allowed.test; read a");
  maps = g_strdup_printf ("/proc/%d/maps", child_get_pid (srt));
  for (guint plain = 0; plain < 2; plain++)
    {
      g_autofree char *loaded = NULL;

      assert_line (srt, "hello");
      g_assert_true (g_file_get_contents (maps, &loaded, NULL, NULL));
      g_assert_cmpint (strstr (loaded, "libsoup") != NULL, ==, plain);
      g_assert_null (strstr (loaded, "/gio/modules/"));
      child_write (srt, "\n");
    }
  child_finish (srt);
}

static void
test_git_clone (Fixture *f)
{
  g_autoptr (Server) server = server_new_https (SERVER_ADDRESS, 443, f->outside);

  run_outside (f, "cd \"$OUTSIDE\" && git init -q work && cd work && echo text > file && "
                  "git add file && git -c user.name=a -c user.email=a@a.test commit -qm a && "
                  "git clone -q --bare . ../repo.git && git -C ../repo.git update-server-info");
  assert_success (f);
  write_file (f, "~/ca.pem", server_get_certificate (server));
  write_settings (f, "{'network': {'allowedDomains': ['allowed.test']},"
                     " 'filesystem': {'allowWrite': ['.']}}");

  run_inside (f, "GIT_SSL_CAINFO=~/ca.pem git clone https://denied.test/repo.git");
  assert_failure (f);
  assert_err_has (f, "403");
  run_inside (f, "GIT_SSL_CAINFO=~/ca.pem git clone https://allowed.test/repo.git");
  assert_success (f);
  assert_file (f, "repo/file", "text\n");
}

static void
greet (Connection *connection, gpointer data)
{
  g_autofree char *version = NULL;

  connection_print (connection, "SSH-2.0-real-server\r\n");
  version = connection_read_line (connection);
}

static void
test_ssh_reason (Fixture *f)
{
  g_autoptr (Server) server = server_new_tcp (SERVER_ADDRESS, 22, greet, NULL);

  write_script (f, "socks",
                "#!/bin/bash\n"
                "exec 3<>/dev/tcp/127.0.0.1/${ALL_PROXY##*:} 4<&0\n"
                "printf \"\\5\\1\\0\\5\\1\\0\\3\\\\$(printf %o ${#1})$1\\0\\26\" >&3\n"
                "dd bs=1 count=12 <&3 &>/dev/null\n"
                "cat <&4 >&3 2>/dev/null &\n"
                "exec cat <&3\n");
  write_settings (f, "{'network': {'allowedDomains': ['*'], 'deniedDomains': ['denied.test:22'],"
                     "'deniedDomainReasons': {'denied.test:22': 'Push over https'}}}");
  run_inside (f, "ssh -F none -o 'ProxyCommand ./socks %%h' denied.test 2>&1");
  assert_out_has (f, ":1: " BLOCKED ": denied.test:22 (Push over https)");
  assert_that (f, server_count_connections (server) == 0);
  run_inside (f, "ssh -vF none -o 'ProxyCommand ./socks %%h' allowed.test 2>&1");
  assert_out_has (f, "real-server");
}

int
main (int argc, char **argv)
{
  harness_init (argc, argv);
  harness_enter_network ();
  harness_add_host ("127.0.0.1", "loopback.test");
  harness_add_host ("2001:db8:2::1", "both.test");
  harness_add_host (OTHER_ADDRESS, "both.test");
  harness_add_host (SERVER_ADDRESS, "both.test");

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      g_autofree char *path = g_strconcat ("/proxy/clients/rule/", rules[i].name, NULL);

      harness_add_data (path, test_rule, &rules[i]);
    }
  harness_add ("/proxy/clients/empty-list-reaches-nothing", test_empty_list);
  harness_add ("/proxy/clients/address-as-number", test_address_as_number);
  harness_add ("/proxy/clients/ipv6-literal", test_ipv6);
  harness_add ("/proxy/clients/next-address-is-tried", test_next_address);
  harness_add ("/proxy/clients/large-bodies", test_large_bodies);
  harness_add ("/proxy/clients/request-in-first-moment", test_first_moment);
  harness_add ("/proxy/clients/libsoup-loads-on-demand", test_libsoup_on_demand);
  harness_add ("/proxy/clients/git-clone", test_git_clone);
  harness_add ("/proxy/clients/ssh-prints-the-reason", test_ssh_reason);
  return g_test_run ();
}
