/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The DNS stub. It answers every name with a made-up address, which stands for that name when the
 * command connects. It asks nobody, so a query can carry nothing out. */

#include "srt-names.h"
#include "srt-dns.h"
#include "srt-linux-util.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>

/* 198.18.0.0/15 is set aside for benchmarks, and is never routed. */
#define FIRST_IPV4 0xc6120000u
#define N_ADDRESSES 0x20000u

/* Only this many of the latest names are remembered. */
#define CAPACITY 16384u

#define QUERIES_PER_TURN 64

/* A private IPv6 address is this, followed by the IPv4 one. */
static const guint8 ipv6_prefix[12] = { 0xfd, 's', 'r', 't' };

typedef struct
{
  guint32 number;
  char name[];
} Entry;

struct _SrtNames
{
  int fd;
  GSource *source;
  GHashTable *by_name;
  GHashTable *by_number; /* owns the entries */
  guint32 next_number;
};

static guint32
number_for (SrtNames *self, const char *name)
{
  Entry *entry = g_hash_table_lookup (self->by_name, name);
  gpointer oldest;

  if (entry != NULL)
    return entry->number;

  oldest = GUINT_TO_POINTER ((self->next_number - CAPACITY) % N_ADDRESSES);
  entry = g_hash_table_lookup (self->by_number, oldest);
  if (entry != NULL)
    {
      g_hash_table_remove (self->by_name, entry->name);
      g_hash_table_remove (self->by_number, oldest);
    }

  entry = g_malloc (sizeof *entry + strlen (name) + 1);
  entry->number = self->next_number++ % N_ADDRESSES;
  g_strlcpy (entry->name, name, strlen (name) + 1);
  g_hash_table_insert (self->by_name, entry->name, entry);
  g_hash_table_insert (self->by_number, GUINT_TO_POINTER (entry->number), entry);

  return entry->number;
}

static gsize
answer (SrtNames *self, guint8 *packet, const SrtDnsQuery *query)
{
  g_autofree char *name = srt_host_canonicalize (query->name, -1, NULL);
  gboolean wants_ipv4 = query->type == SRT_DNS_TYPE_A;
  guint8 address[16];
  guint32 ipv4;

  if (name == NULL || g_hostname_is_ip_address (name) || query->type == SRT_DNS_TYPE_PTR)
    return srt_dns_make_answer (packet, query, FALSE, NULL, 0);
  if (!wants_ipv4 && query->type != SRT_DNS_TYPE_AAAA)
    return srt_dns_make_answer (packet, query, TRUE, NULL, 0);

  if (g_str_equal (name, "localhost") || g_str_has_suffix (name, ".localhost"))
    {
      inet_pton (AF_INET6, wants_ipv4 ? "::127.0.0.1" : "::1", address);
    }
  else
    {
      ipv4 = g_htonl (FIRST_IPV4 + number_for (self, name));
      memcpy (address, ipv6_prefix, sizeof ipv6_prefix);
      memcpy (address + sizeof ipv6_prefix, &ipv4, sizeof ipv4);
    }

  return srt_dns_make_answer (packet, query, TRUE,
                              wants_ipv4 ? address + sizeof ipv6_prefix : address,
                              wants_ipv4 ? sizeof ipv4 : sizeof address);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  for (guint i = 0; i < QUERIES_PER_TURN; i++)
    {
      guint8 packet[SRT_DNS_MAX_PACKET];
      struct sockaddr_in sender;
      socklen_t sender_length = sizeof sender;
      gssize length = recvfrom (fd, packet, sizeof packet, MSG_DONTWAIT,
                                (struct sockaddr *) &sender, &sender_length);
      SrtDnsQuery query;

      if (length < 0)
        break;
      if (srt_dns_parse_query (packet, length, &query))
        sendto (fd, packet, answer (data, packet, &query), MSG_DONTWAIT,
                (struct sockaddr *) &sender, sender_length);
    }

  return G_SOURCE_CONTINUE;
}

/* Takes @fd, a UDP socket that is bound inside the sandbox. */
SrtNames *
srt_names_new (GMainContext *context, int fd)
{
  SrtNames *self = g_new (SrtNames, 1);

  *self = (SrtNames){ fd, .next_number = 1 };
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  self->by_number = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->source = srt_watch_fd (context, fd, on_readable, self);

  return self;
}

/* Returns the canonical host that the command means by @address: the name that it was given for,
 * or else the address itself. NULL if it is no address. */
char *
srt_names_get_host (SrtNames *self, const char *address)
{
  char *host =
      g_hostname_is_ip_address (address) ? srt_host_canonicalize (address, -1, NULL) : NULL;
  const Entry *entry = NULL;
  guint8 bytes[16];
  guint32 ipv4;

  if (host == NULL)
    return NULL;

  if (inet_pton (AF_INET, host, bytes + sizeof ipv6_prefix) == 1 ||
      (inet_pton (AF_INET6, host, bytes) == 1 &&
       memcmp (bytes, ipv6_prefix, sizeof ipv6_prefix) == 0))
    {
      memcpy (&ipv4, bytes + sizeof ipv6_prefix, sizeof ipv4);
      entry = g_hash_table_lookup (self->by_number, GUINT_TO_POINTER (g_ntohl (ipv4) - FIRST_IPV4));
    }

  if (entry == NULL)
    return host;

  g_free (host);
  return g_strdup (entry->name);
}

void
srt_names_free (SrtNames *self)
{
  srt_source_clear (&self->source);
  srt_fd_clear (&self->fd);
  g_hash_table_unref (self->by_name);
  g_hash_table_unref (self->by_number);
  g_free (self);
}
