/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plain HTTP, as scripts of what each end sends and must receive. */

#include "wire.h"

/* A step is an action, then its text. Upper case acts on the client and lower case on the server:
 *   S send   H expect this head   R expect this text   X close   E expect the end
 *   Z reset
 *   B expect a reset   P expect a refusal that holds this text   N open or accept a connection */
typedef struct
{
  const char *name;
  const char *steps[24];
} Script;

#define HOST "Host: allowed.test\r\n"
#define ASK(method, fields) "S" method " http://allowed.test/ HTTP/1.1\r\n" fields "\r\n"
#define SEE(method, fields) "h" method " / HTTP/1.1\r\n" HOST fields "\r\n"
#define START(method, fields) "N", ASK (method, fields), "n", SEE (method, fields)
#define ANSWER(status, fields)                                                                     \
  "sHTTP/1.1 " status "\r\n" fields "\r\n", "HHTTP/1.1 " status "\r\n" fields "\r\n"
#define EMPTY "Content-Length: 0\r\n"
#define FOUR "Content-Length: 4\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define UPGRADE "Connection: Upgrade\r\nUpgrade: websocket\r\n"

/* GET goes through libsoup and DELETE does not; both must behave alike. */
#define FOR_METHOD(m)                                                                              \
  { m "/reuses-connection",                                                                        \
    { START (m, ""), ANSWER ("200 OK", EMPTY), ASK (m, ""), SEE (m, ""),                           \
      ANSWER ("304 Same", FOUR), ASK (m, ""), SEE (m, "") } },                                     \
      { m "/judges-each-request",                                                                  \
        { START (m, ""), ANSWER ("200 OK", EMPTY),                                                 \
          "S" m " http://denied.test/ HTTP/1.1\r\n" HOST "\r\n",                                   \
          "PConnection blocked by network allowlist: denied.test:80 (" } },                        \
      { m "/replaces-host",                                                                        \
        { "N", ASK (m, "Host: denied.test\r\nProxy-Connection: keep-alive\r\n"), "n",              \
          SEE (m, "") } },                                                                         \
      { m "/keeps-target",                                                                         \
        { "N", "S" m " http://allowed.test//a%2f%7e|%zz?%41&[]\xc3\xa9? HTTP/1.1\r\n\r\n", "n",    \
          "h" m " //a%2f%7e|%zz?%41&[]\xc3\xa9? HTTP/1.1\r\n" HOST "\r\n" } },                     \
      { m "/keeps-response",                                                                       \
        { START (m, "A: 1\r\nA: 2\r\n"),                                                           \
          ANSWER ("302 Go", "Location: /x\r\nSet-Cookie: a\r\nSet-Cookie: b\r\n"                   \
                            "Content-Encoding: gzip\r\n" FOUR),                                    \
          "sbody", "Rbody" } },                                                                    \
      { m "/keeps-challenge",                                                                      \
        { START (m, "Authorization: Basic eDp5\r\n"),                                              \
          ANSWER ("401 No", "WWW-Authenticate: Basic realm=\"a\"\r\n" EMPTY) } },                  \
      { m "/streams-events",                                                                       \
        { START (m, ""), ANSWER ("200 OK", CHUNKED), "s1\r\na\r\n", "R1\r\na\r\n", "s1\r\nb\r\n",  \
          "R1\r\nb\r\n", "s0\r\n\r\n", "R0\r\n\r\n", ASK (m, ""), SEE (m, "") } },                 \
      { m "/interim-response",                                                                     \
        { START (m, ""), ANSWER ("103 Hints", "Link: </a>\r\n"), ANSWER ("200 OK", EMPTY) } },     \
      { m "/body-until-close",                                                                     \
        { START (m, ""), "sHTTP/1.0 200 OK\r\n\r\nbody", "x",                                      \
          "HHTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", "Rbody", "E" } },                       \
      { m "/old-client",                                                                           \
        { "N", "S" m " http://allowed.test/ HTTP/1.0\r\n\r\n", "n", SEE (m, ""),                   \
          "sHTTP/1.1 200 OK\r\n" CHUNKED "\r\n1\r\na\r\n0\r\n\r\n",                                \
          "HHTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", "Ra", "E" } },                          \
      { m "/pipelined",                                                                            \
        { "N", ASK (m, "") m " http://allowed.test/ HTTP/1.1\r\n\r\n", "n", SEE (m, ""),           \
          ANSWER ("200 OK", EMPTY), SEE (m, ""), ANSWER ("201 OK", EMPTY) } },                     \
      { m "/short-body", { START (m, ""), ANSWER ("200 OK", FOUR), "sab", "Rab", "x", "B" } },     \
      { m "/missing-last-chunk",                                                                   \
        { START (m, ""), ANSWER ("200 OK", CHUNKED), "s1\r\na\r\n", "R1\r\na\r\n", "x", "B" } },   \
      { m "/last-chunk-then-close",                                                                \
        { START (m, ""), ANSWER ("200 OK", CHUNKED), "s0\r\n\r\n", "x", "R0\r\n\r\n" } },          \
      { m "/no-content",                                                                           \
        { START (m, ""), ANSWER ("204 None", ""), "SGET\r\n", "P400 Bad Request" } },              \
      { m "/no-answer", { START (m, ""), "x", "P502 Bad Gateway" } },                              \
      { m "/not-http", { START (m, ""), "sSSH-2.0\r\n\r\n", "x", "P502 Bad Gateway" } },           \
      { m "/unasked-upgrade",                                                                      \
        { START (m, ""), "sHTTP/1.1 101 Go\r\n" UPGRADE "\r\n", "P502 Bad Gateway" } },            \
      { m "/abandoned-response",                                                                   \
        { START (m, ""), ANSWER ("200 OK", FOUR), "X", "sa", "e", START (m, ""),                   \
          ANSWER ("200 OK", EMPTY) } },                                                            \
  {                                                                                                \
    m "/closed-port",                                                                              \
    {                                                                                              \
      "N", "S" m " http://allowed.test:81/ HTTP/1.1\r\n\r\n", "PX-Proxy-Error: connection-refused" \
    }                                                                                              \
  }

static const Script scripts[] = {
  FOR_METHOD ("GET"),
  FOR_METHOD ("DELETE"),
  { "head",
    { START ("HEAD", ""), ANSWER ("200 OK", CHUNKED), ASK ("HEAD", ""), SEE ("HEAD", ""),
      ANSWER ("200 OK", FOUR) } },
  { "chunked-upload",
    { START ("PUT", CHUNKED), "S01;x\r\na\r\n", "r1\r\na\r\n", "S0\r\n\r\n", "r0\r\n\r\n",
      ANSWER ("200 OK", EMPTY), ASK ("PUT", FOUR), SEE ("PUT", FOUR) } },
  { "bad-chunk", { START ("PUT", CHUNKED), "Sx\r\n", "P400 Bad Request", "e" } },
  { "continue",
    { START ("PUT", FOUR "Expect: 100-continue\r\n"), ANSWER ("100 Continue", ""), "Sbody", "rbody",
      ANSWER ("200 OK", EMPTY) } },
  { "early-response",
    { START ("PUT", FOUR), "sHTTP/1.1 413 Big\r\n" EMPTY "\r\n",
      "HHTTP/1.1 413 Big\r\nConnection: close\r\n" EMPTY "\r\n", "E" } },
  { "upgrade",
    { START ("GET", UPGRADE), ANSWER ("101 Go", UPGRADE), "Sping", "rping", "spong", "Rpong", "x",
      "E" } },
  { "declined-upgrade-is-no-tunnel",
    { START ("GET", UPGRADE), ANSWER ("200 OK", EMPTY), "SGET http://denied.test/ HTTP/1.1\r\n\r\n",
      "P403 Forbidden", "e" } },
  { "upgrade-keeps-early-bytes-and-half-close",
    { START ("GET", UPGRADE), "sHTTP/1.1 101 Go\r\n" UPGRADE "\r\nfirst",
      "HHTTP/1.1 101 Go\r\n" UPGRADE "\r\n", "Rfirst", "Slast", "X", "rlast", "e" } },
  { "reset-before-answer", { START ("PUT", FOUR), "z", "P502 Bad Gateway" } },
  { "reset-inside-answer", { START ("GET", ""), ANSWER ("200 OK", FOUR), "sa", "Ra", "z", "B" } },
  { "https-url", { "N", "SGET https://allowed.test:80/ HTTP/1.1\r\n\r\n", "Puse CONNECT" } },
  { "malformed-closes-only-itself",
    { START ("GET", ""), "N", "SGET\r\n\r\n", "P400 Bad Request", "N",
      "SGET http://allowed.test/ HT", START ("GET", ""), ANSWER ("200 OK", EMPTY) } },
};

static void
perform (GSocket *socket, char action, const char *text)
{
  g_assert_nonnull (socket);
  switch (action)
    {
    case 's':
      send_text (socket, text);
      break;
    case 'h':
      expect_head (socket, text);
      break;
    case 'r':
      expect_text (socket, text);
      break;
    case 'e':
      expect_end (socket);
      break;
    case 'b':
      expect_reset (socket);
      break;
    case 'p':
      expect_refusal (socket, text);
      break;
    case 'z':
      reset_socket (socket);
      break;
    case 'x':
      g_socket_close (socket, NULL);
      break;
    default:
      g_assert_not_reached ();
    }
}

static void
test_script (Fixture *f, gconstpointer data)
{
  const Script *script = data;
  g_autoptr (GPtrArray) sockets = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (Wire) wire = wire_new (f);
  GSocket *client = NULL;
  GSocket *server = NULL;

  for (const char *const *step = script->steps; *step != NULL; step++)
    {
      char action = **step;

      if (action == 'N')
        g_ptr_array_add (sockets, client = wire_connect (wire));
      else if (action == 'n')
        g_ptr_array_add (sockets, server = wire_accept (wire));
      else
        perform (g_ascii_isupper (action) ? client : server, g_ascii_tolower (action), *step + 1);
    }
  wire_expect_no_connection (wire);
}

int
main (int argc, char **argv)
{
  harness_init (argc, argv);
  harness_enter_network ();
  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autofree char *path = g_strconcat ("/proxy/http/", scripts[i].name, NULL);

      harness_add_data (path, test_script, &scripts[i]);
    }
  return g_test_run ();
}
