/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For machines without the broker, where only the proxy leads out and ssh does not speak to one.
 * This runs inside, as a part of the command. */

#include "tunnel.h"
#include "util.h"

#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum
{
  SOCKS_VERSION = 5,
  SOCKS_CONNECT = 1,
  SOCKS_IPV4 = 1,
  SOCKS_NAME = 3
};

static bool
write_all (int fd, const void *data, size_t size)
{
  for (ssize_t written; size > 0; data = (const char *) data + written, size -= written)
    if ((written = TEMP_FAILURE_RETRY (write (fd, data, size))) < 0)
      return false;

  return true;
}

static void
copy (int from, int to)
{
  char buffer[32768];
  ssize_t size;

  while ((size = TEMP_FAILURE_RETRY (read (from, buffer, sizeof buffer))) > 0 &&
         write_all (to, buffer, size))
    continue;
}

static void *
send_input (void *fd)
{
  copy (STDIN_FILENO, *(int *) fd);
  shutdown (*(int *) fd, SHUT_WR);
  return NULL;
}

static bool
ask_proxy (int fd, const char *host, unsigned long port)
{
  size_t length = strlen (host);
  unsigned char greeting[] = { SOCKS_VERSION, 1, 0,          SOCKS_VERSION,
                               SOCKS_CONNECT, 0, SOCKS_NAME, length };
  unsigned char port_bytes[] = { port >> 8, port };
  unsigned char reply[12]; /* to the greeting, and to the request */

  if (length > 255 || port > 65535 || !write_all (fd, greeting, sizeof greeting) ||
      !write_all (fd, host, length) || !write_all (fd, port_bytes, sizeof port_bytes))
    return false;

  return recv (fd, reply, sizeof reply, MSG_WAITALL) == sizeof reply && reply[3] == 0 &&
         reply[5] == SOCKS_IPV4;
}

int
tunnel_run (const char *host, const char *port)
{
  struct sockaddr_in proxy = { AF_INET, htons (SRT_PROXY_PORT), { htonl (INADDR_LOOPBACK) } };
  static int fd;
  pthread_t thread;

  fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || connect (fd, (struct sockaddr *) &proxy, sizeof proxy) != 0 ||
      !ask_proxy (fd, host, strtoul (port, NULL, 10)) ||
      pthread_create (&thread, NULL, send_input, &fd) != 0)
    {
      fprintf (stderr, "srt: the proxy did not connect to %s, port %s\n", host, port);
      return 1;
    }

  copy (fd, STDOUT_FILENO);
  return 0;
}
