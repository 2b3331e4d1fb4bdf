/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* dial WAY ADDRESS PORT...: a static program that connects with raw sockets. For each ADDRESS and
 * PORT it prints the first line that the server sends, or the name of the error. */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define N_THREADS 50
#define N_AT_ONCE 1000

typedef struct
{
  union
  {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  };
  socklen_t length;
} Address;

static Address
parse (const char *host, const char *port)
{
  Address address = { .v6 = { AF_INET6, htons (strtol (port, NULL, 10)) }, sizeof address.v6 };

  if (inet_pton (AF_INET6, host, &address.v6.sin6_addr) != 1)
    {
      address.any.sa_family = AF_INET;
      address.length = sizeof address.v4;
      inet_pton (AF_INET, host, &address.v4.sin_addr);
    }
  return address;
}

/* Each of these returns 0 or an errno. */
static int
blocking (int fd, const Address *address)
{
  return connect (fd, &address->any, address->length) == 0 ? 0 : errno;
}

static int
await (int fd, int error)
{
  if (error == EINPROGRESS)
    {
      poll (&(struct pollfd){ fd, POLLOUT }, 1, -1);
      getsockopt (fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error });
    }
  return error;
}

static int
non_blocking (int fd, const Address *address)
{
  int error;

  fcntl (fd, F_SETFL, O_NONBLOCK);
  error = await (fd, blocking (fd, address));
  return fcntl (fd, F_GETFL) & O_NONBLOCK ? error : EBADFD;
}

static int
twice (int fd, const Address *address)
{
  int error = blocking (fd, address);

  return error != 0 ? error : blocking (fd, address) == EISCONN ? 0 : EBADFD;
}

/* The result is asked of connect() itself. */
static int
polling (int fd, const Address *address)
{
  int error;

  fcntl (fd, F_SETFL, O_NONBLOCK);
  while ((error = blocking (fd, address)) == EINPROGRESS || error == EALREADY)
    poll (&(struct pollfd){ fd, POLLOUT }, 1, -1);
  return error;
}

static int
bound (int fd, const Address *address)
{
  Address any = { .v6 = { address->any.sa_family }, address->length };

  return bind (fd, &any.any, any.length) == 0 ? blocking (fd, address) : errno;
}

static int
bound_ipv6_only (int fd, const Address *address)
{
  if (address->any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED (&address->v6.sin6_addr))
    setsockopt (fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 1 }, sizeof (int));
  return bound (fd, address);
}

static int
after_refusal (int fd, const Address *address)
{
  Address refused = *address;

  refused.v4.sin_port = htons (9);
  return blocking (fd, &refused) != 0 ? blocking (fd, address) : EBADFD;
}

#ifdef __x86_64__
static int
as_i386 (int fd, const Address *address)
{
  void *low = mmap (NULL, sizeof *address, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  int result;

  memcpy (low, address, sizeof *address);
  __asm__ volatile("int $0x80"
                   : "=a"(result)
                   : "a"(362), "b"(fd), "c"(low), "d"(address->length)
                   : "memory", "r8", "r9", "r10", "r11");
  return -result;
}
#endif

static int
read_line (int fd, char *line, size_t size)
{
  ssize_t length;

  poll (&(struct pollfd){ fd, POLLIN }, 1, -1);
  length = read (fd, line, size - 1);
  line[length > 0 ? length : 0] = '\0';
  return length > 0 ? 0 : length == 0 ? ENODATA : errno;
}

static void *
run_thread (void *address)
{
  long error = 0;

  for (int i = 0; i < 4 && error == 0; i++)
    {
      int fd = socket (((Address *) address)->any.sa_family, SOCK_STREAM, 0);
      char line[64];

      error = (i % 2 ? blocking : non_blocking) (fd, address);
      if (error == 0)
        error = read_line (fd, line, sizeof line);
      close (fd);
    }
  return error != 0 ? (void *) strerrorname_np ((int) error) : NULL;
}

/* All must fare as @fd does. */
static int
threads (int fd, const Address *address)
{
  pthread_t ids[N_THREADS];
  int error = blocking (fd, address);

  for (int i = 0; i < N_THREADS; i++)
    pthread_create (&ids[i], NULL, run_thread, (void *) address);
  for (int i = 0; i < N_THREADS; i++)
    {
      void *result;

      pthread_join (ids[i], &result);
      if (result != (error != 0 ? strerrorname_np (error) : NULL))
        error = EBADFD;
    }
  return error;
}

static int
thousand (int fd, const Address *address)
{
  int fds[N_AT_ONCE], error = 0;
  char line[64];

  for (int i = 0; i < N_AT_ONCE && error == 0; i++)
    error = non_blocking (fds[i] = socket (address->any.sa_family, SOCK_STREAM, 0), address);
  for (int i = 0; i < N_AT_ONCE && error == 0; i++)
    error = read_line (fds[i], line, sizeof line);
  return error != 0 ? error : blocking (fd, address);
}

static const struct
{
  const char *name;
  int (*connect) (int fd, const Address *address);
} ways[] = {
  { "blocking", blocking },
  { "non-blocking", non_blocking },
  { "twice", twice },
  { "polling", polling },
  { "bound", bound },
  { "bound-ipv6-only", bound_ipv6_only },
  { "after-refusal", after_refusal },
  { "threads", threads },
  { "thousand", thousand },
#ifdef __x86_64__
  { "i386", as_i386 },
#endif
};

int
main (int argc, char **argv)
{
  for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
    for (int i = 2; i + 1 < argc && strcmp (argv[1], ways[way].name) == 0; i += 2)
      {
        Address address = parse (argv[i], argv[i + 1]);
        int fd = socket (address.any.sa_family, SOCK_STREAM, 0);
        int error = ways[way].connect (fd, &address);
        char line[64];

        if (error == 0 && (error = read_line (fd, line, sizeof line)) == 0)
          fputs (line, stdout);
        else
          puts (strerrorname_np (error));
      }
  return 0;
}
