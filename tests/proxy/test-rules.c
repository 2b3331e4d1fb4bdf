/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The rules on requests, with real clients. */

#include "harness.h"

#include <gio/gio.h>

#define STATUS "curl -so /dev/null -w '%%{http_code} ' "
#define GIT "git -c user.name=a -c user.email=a@allowed.test "

static const char *const git_rules[] = {
  "'allowRead': ['allowed.test'], 'allowWrite': ['allowed.test/*/*/git-upload-pack', "
  "'allowed.test/ours/**']",
  "'allowedDomains': ['allowed.test'], 'denyWrite': [{'path': 'allowed.test', 'unless': "
  "['allowed.test/*/*/git-upload-pack', 'allowed.test/ours/**']}]",
};

/* Turns the headers into CGI's variables, and returns the body, which must not be chunked. */
static GBytes *
read_cgi_request (Connection *connection, GSubprocessLauncher *launcher)
{
  gsize length = 0;
  char *body;

  for (;;)
    {
      g_autofree char *line = connection_read_line (connection);
      char *value = line != NULL ? strchr (line, ':') : NULL;

      if (value == NULL)
        break;
      value = g_strstrip (value + 1);
      if (g_str_has_prefix (line, "Content-Length:"))
        length = g_ascii_strtoull (value, NULL, 10);
      else if (g_str_has_prefix (line, "Content-Type:"))
        g_subprocess_launcher_setenv (launcher, "CONTENT_TYPE", value, TRUE);
      else if (g_str_has_prefix (line, "Git-Protocol:"))
        g_subprocess_launcher_setenv (launcher, "GIT_PROTOCOL", value, TRUE);
    }

  body = g_malloc0 (length);
  for (gsize done = 0, n = 1; done < length && n > 0; done += n)
    n = connection_read (connection, body + done, length - done);

  return g_bytes_new_take (body, length);
}

static void
serve_git (Connection *connection, gpointer data)
{
  const Fixture *f = data;
  g_autofree char *line = connection_read_line (connection);
  g_auto (GStrv) words = g_strsplit_set (line != NULL ? line : "", " ?", 4);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autoptr (GSubprocess) backend = NULL;
  g_autoptr (GBytes) body = NULL;
  g_autoptr (GBytes) reply = NULL;

  if (g_strv_length (words) < 3)
    return;

  g_subprocess_launcher_set_environ (launcher, f->env);
  g_subprocess_launcher_setenv (launcher, "GIT_PROJECT_ROOT", f->outside, TRUE);
  g_subprocess_launcher_setenv (launcher, "GIT_HTTP_EXPORT_ALL", "1", TRUE);
  g_subprocess_launcher_setenv (launcher, "REMOTE_USER", "a", TRUE);
  g_subprocess_launcher_setenv (launcher, "REQUEST_METHOD", words[0], TRUE);
  g_subprocess_launcher_setenv (launcher, "PATH_INFO", words[1], TRUE);
  g_subprocess_launcher_setenv (launcher, "QUERY_STRING", words[3] != NULL ? words[2] : "", TRUE);
  body = read_cgi_request (connection, launcher);

  backend = g_subprocess_launcher_spawn (launcher, NULL, "git", "http-backend", NULL);
  g_assert_true (g_subprocess_communicate (backend, body, NULL, &reply, NULL, NULL));
  connection_print (connection, "HTTP/1.1 200 OK\r\nConnection: close\r\n");
  connection_write (connection, g_bytes_get_data (reply, NULL), g_bytes_get_size (reply));
}

static void
fetch_and_push (Fixture *f, const char *scheme)
{
  run_outside (f,
               "set -e; git init -qb main ~/seed; " GIT "-C ~/seed commit -q --allow-empty -m one;"
               "for o in ours theirs; do git clone -q --bare ~/seed \"$OUTSIDE/$o/r.git\"; done");
  assert_success (f);

  run_inside (f,
              "set -e; git clone -q %s://allowed.test/theirs/r.git; cd r; " GIT
              "commit -q --allow-empty -m two; git push -q %s://allowed.test/ours/r.git",
              scheme, scheme);
  assert_success (f);
  run_inside (f, "git -C r push origin");
  assert_failure (f);
  assert_err_has (f, "deny http-request POST");
  assert_err_has (f, "/theirs/r.git/git-receive-pack");

  run_outside (f,
               "for o in ours theirs; do git -C \"$OUTSIDE/$o/r.git\" log -1 --format=%%s; done");
  assert_output (f, "two\none\n");
}

static void
test_git_http (Fixture *f, gconstpointer rules)
{
  g_autoptr (Server) server = server_new_tcp (SERVER_ADDRESS, 80, serve_git, f);

  write_settings (f, "{'filesystem': {'allowWrite': ['.']}, 'network': {%s}}",
                  (const char *) rules);
  fetch_and_push (f, "http");
}

static void
test_git_https (Fixture *f, gconstpointer rules)
{
  g_autoptr (Server) server = server_new_tls (SERVER_ADDRESS, 443, serve_git, f);

  write_file (f, "~/server.pem", server_get_certificate (server));
  write_settings (f,
                  "{'filesystem': {'allowWrite': ['.']}, 'network': {'tlsTerminate': "
                  "{'extraCaCertPaths': ['~/server.pem']}, %s}}",
                  (const char *) rules);
  fetch_and_push (f, "https");
}

static void
test_project_cannot_loosen (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  write_settings (
      f, "{'network': {'allowedDomains': ['allowed.test'], 'denyRead': ['allowed.test/echo']}}");
  write_file (f, ".srt/settings.json",
              "{\"network\": {\"allowWrite\": [\"denied.test\"], \"denyRead\": [{\"path\": \"*\", "
              "\"unless\": [\"allowed.test/echo\", \"allowed.test/count\", \"denied.test\"]}]}}");
  run_inside (f, "for url in allowed.test/{count,echo,} denied.test; do " STATUS "$url; done");
  assert_output (f, "200 403 403 403 ");
  assert_err_has (f, "network.allowWrite is ignored");
}

static void
test_no_way_round (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
  g_autofree char *requests = NULL;

  write_settings (f, "{'network': {'allowRead': ['allowed.test/count']}}");
  run_inside (f, "for how in '' -p '--noproxy allowed.test'; do for path in count echo; do " STATUS
                 "$how allowed.test/$path; done; done; true");
  assert_that (f, g_str_has_prefix (f->out, "200 403 "));
  requests = server_dup_requests (server);
  assert_that (f, strstr (requests, "/echo") == NULL);
}

static void
test_unseen (Fixture *f)
{
  static const char *const cases[][2] = {
    { "false", "set network.tlsTerminate" },
    { "{'excludeDomains': ['allowed.test:443']}", "an excluded host" },
    { "{'excludeDomains': ['*.test']}", "an excluded host" },
    { "{'excludeDomains': ['other.test'], 'extraCaCertPaths': ['~/server.pem']}", NULL },
  };
  g_autoptr (Server) server = server_new_https (SERVER_ADDRESS, 443, NULL);

  write_file (f, "~/server.pem", server_get_certificate (server));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      gboolean seen = cases[i][1] == NULL;

      write_settings (f, "{'network': {'allowRead': ['allowed.test'], 'tlsTerminate': %s}}",
                      cases[i][0]);
      run_srt (f, "check");
      if (seen)
        assert_output (f, "The settings are valid.\n");
      else
        assert_err_has (f, cases[i][1]);
      run_srt (f, "why", "read", "https://allowed.test/");
      assert_status (f, seen ? 0 : 1);
      run_inside (f, "curl -fsk https://allowed.test/");
      assert_that (f, (f->status == 0) == seen);
    }
}

static void
test_why (Fixture *f)
{
  write_settings (f, "{'network': {'allowRead': ['allowed.test/a/**']}}");
  run_srt (f, "why", "read", "http://me:secret@allowed.test/a/b#c");
  assert_success (f);
  assert_out_has (f, "allowed: GET http://allowed.test/a/b\n");
  assert_out_has (f, ".srt-settings.json:1");
  run_srt (f, "why", "write", "http://allowed.test:81/a/b?c");
  assert_status (f, 1);
  assert_out_has (f, "add \"allowed.test:81/a/b\" to network.allowWrite");
  run_srt (f, "why", "connect", "allowed.test");
  assert_out_has (f, "only for requests");
}

static void
test_learn (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
  const char *script = "curl -fs allowed.test/echo; curl -fs allowed.test/count; curl -fsd x "
                       "'allowed.test/count?key=1'";

  write_settings (f, "{'network': {'allowRead': ['allowed.test/']}}");
  run_inside (f, "%s", script);
  assert_err_has (f, "to allow it: add \"allowed.test/count\" to network.allowWrite");

  run_srt (f, "learn", "--", "sh", "-c", script);
  write_file (f, "~/.srt-settings.json", f->out);
  run_inside (f, "set -e; %s", script);
  assert_success (f);
  run_inside (f, STATUS "-d x allowed.test/echo");
  assert_output (f, "403 ");
}

static void
test_update (Fixture *f)
{
  g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);

  /* The report on the bad line shows that the one before it has been read. */
  write_settings (f, "{'network': {'allowedDomains': ['allowed.test']}}");
  run_outside (
      f,
      "mkfifo control go; exec 4<> control 5<> go;"
      "\"$SRT\" --control-fd 4 sh -c 'for i in 1 2; do curl -so /dev/null -w \"%%{http_code}\\n\" "
      "-d x allowed.test; read x; done' 2>&1 <&5 | { "
      "read before; printf '%%s\\n' '{\"network\": {\"allowRead\": [\"allowed.test\"]}}' bad >&4;"
      "read report; printf '\\n\\n' >&5; read after; echo $before $after; }");
  assert_output (f, "200 403\n");
}

int
main (int argc, char **argv)
{
  harness_init (argc, argv);
  harness_enter_network ();
  harness_add_data ("/proxy/rules/git-pushes-to-one-organisation/http", test_git_http,
                    git_rules[0]);
  harness_add ("/proxy/rules/project-cannot-loosen", test_project_cannot_loosen);
  harness_add ("/proxy/rules/tunnels-do-not-get-round", test_no_way_round);
  harness_add ("/proxy/rules/why-answers-for-a-url", test_why);
  harness_add ("/proxy/rules/learn-adds-the-least", test_learn);
  harness_add ("/proxy/rules/update-applies", test_update);
  harness_add ("/proxy/rules/unseen-host-is-refused", test_unseen);
  harness_add_data ("/proxy/rules/git-pushes-to-one-organisation/https", test_git_https,
                    git_rules[0]);
  harness_add_data ("/proxy/rules/git-pushes-to-one-organisation/unless", test_git_https,
                    git_rules[1]);
  return g_test_run ();
}
