/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filter chain, by each way that a request can take. */

#include "harness.h"

#define CURL "curl -sS --path-as-is $WAY "

static const struct Way
{
  const char *name;
  const char *options;
  const char *url;
} ways[] = {
  { "plain", "", "http://allowed.test" },
  { "plain-in-tunnel", "-p", "http://allowed.test" },
  { "plain-direct", "--noproxy allowed.test", "http://allowed.test" },
  { "tls", "", "https://allowed.test" },
};

static void
check_verdicts (Fixture *f, Server *server)
{
  g_autofree char *requests = NULL;

  run_inside (f, CURL "-i $URL/?deny $URL/?fail $URL/a/..%%2fb $URL/a/..\\;/b $URL/%%252e%%252e/b "
                      "$URL/a\\\\b | grep -c '^HTTP/1.1 400'");
  assert_output (f, "4\n");
  run_inside (f, CURL "-i $URL/?deny $URL/?fail");
  assert_out_has (f, "429 Too Many Requests");
  assert_out_has (f, "too eager");
  assert_out_has (f, "out of order");
  requests = server_dup_requests (server);
  assert_that (f, *requests == '\0');

  run_inside (f, CURL
              "-i -H Expect:100-continue -H Host:denied.test -d x $URL/echo?edit $URL/@a%%2fb");
  assert_out_has (f, "X-Added: yes");
  assert_out_has (f, "Host: allowed.test\r\n");
  assert_out_has (f, "X-Seen: 100");
  assert_out_has (f, "X-Seen: 200");
  assert_out_has (f, "X-Seen: 404");
  assert_out_lacks (f, "X-Stripped");
  run_inside (f, CURL "$URL/?withhold");
  assert_out_has (f, "a request filter failed");
}

static void
check_conversions (Fixture *f)
{
  run_outside (f, "printf 'a\\351' > small; head -c 2000000 /dev/zero | cat - small > large");
  run_inside (f,
              CURL "-H Expect:100-continue -T small $URL/echo?upload -T large $URL/count?upload");
  assert_out_has (f, "Content-Length: 3\r\n");
  assert_out_has (f, "a\303\2512000003\n");
  run_inside (f, CURL "-i $URL/small?download; " CURL "$URL/large?download | wc -c");
  assert_out_has (f, "Content-Length: 3\r\n");
  assert_out_has (f, "a\303\2512000003\n");
  run_inside (f, CURL "-i $URL/?download,keep");
  assert_out_has (f, "Content-Length: 6\r\n");
  assert_out_has (f, "hello\n");

  run_inside (f, "for s in small large; do for q in strict keep strict,keep; do " CURL
                 "-fo /dev/null $URL/$s?download,$q && echo whole; " CURL
                 "-f -T $s $URL/count?upload,$q; done; done; true");
  assert_output (f, "");
}

static void
test_way (Fixture *f, gconstpointer data)
{
  const struct Way *way = data;
  g_autoptr (Server) plain = server_new_http (SERVER_ADDRESS, 80, f->cwd);
  g_autoptr (Server) secure = server_new_https (SERVER_ADDRESS, 443, f->cwd);

  write_file (f, "root.pem", server_get_certificate (secure));
  set_env (f, "SSL_CERT_FILE", "root.pem");
  set_env (f, "SRT_PLUGIN_PATH", PUPPET_DIR);
  set_env (f, "WAY", way->options);
  set_env (f, "URL", way->url);
  write_settings (f, "{'plugins': {'puppet': {}}, 'network': {'allowedDomains': ['allowed.test'], "
                     "'tlsTerminate': {}, "
                     "'allowPlaintextHeaderSet': true, 'stripResponseHeaders': ['x-stripped']}}");
  check_verdicts (f, g_str_has_prefix (way->url, "https") ? secure : plain);
  check_conversions (f);
}

int
main (int argc, char **argv)
{
  harness_init (argc, argv);
  harness_enter_network ();
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    {
      g_autofree char *path = g_strconcat ("/proxy/filters/", ways[i].name, NULL);

      harness_add_data (path, test_way, &ways[i]);
    }
  return g_test_run ();
}
