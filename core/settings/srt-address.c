/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* IP addresses, and which of them lead to this machine or to its surroundings. */

#include "srt-address.h"

#include <gio/gnetworking.h>

#ifdef G_OS_UNIX
#include <ifaddrs.h>
#endif

typedef struct
{
  SrtAddress start;
  guint prefix;
} Range;

#define IPV4(prefix, ...)                                                                          \
  {                                                                                                \
    { SRT_IPV4_SIZE, { __VA_ARGS__ } }, prefix                                                     \
  }
#define IPV6(prefix, ...)                                                                          \
  {                                                                                                \
    { SRT_IPV6_SIZE, { __VA_ARGS__ } }, prefix                                                     \
  }

static const char loopback[] = "a loopback address";
static const char unspecified[] = "an unspecified address";
static const char metadata[] = "a cloud metadata address";
static const char link_local[] = "a link-local address";
static const char multicast[] = "a multicast address";

static const struct
{
  Range range;
  const char *description;
} special_ranges[] = {
  { IPV4 (8, 127), loopback },
  { IPV6 (128, [15] = 1), loopback },
  { IPV4 (8, 0), unspecified },
  { IPV6 (128, 0), unspecified },
  { IPV4 (32, 169, 254, 169, 254), metadata },
  { IPV4 (32, 100, 100, 100, 200), metadata },                                     /* Alibaba */
  { IPV4 (32, 168, 63, 129, 16), metadata },                                       /* Azure */
  { IPV4 (32, 192, 0, 0, 192), metadata },                                         /* Oracle */
  { IPV6 (32, 0xfd, 0x00, 0x0e, 0xc2), metadata },                                 /* Amazon */
  { IPV6 (128, 0xfd, 0x20, 0x00, 0xce, [14] = 0x02, 0x54), metadata },             /* Google */
  { IPV6 (128, 0xfd, 0x00, 0x00, 0xc1, [12] = 0xa9, 0xfe, 0xa9, 0xfe), metadata }, /* Oracle */
  { IPV6 (128, 0xfd, 0x00, 0xa9, 0xfe, 0xa9, 0xfe, [15] = 1), metadata },          /* Akamai */
  { IPV6 (128, 0xfd, 0x00, 0x00, 0x42, [15] = 0x42), metadata },                   /* Scaleway */
  { IPV4 (16, 169, 254), link_local },
  { IPV6 (10, 0xfe, 0x80), link_local },
  { IPV4 (4, 224), multicast },
  { IPV6 (8, 0xff), multicast },
  { IPV4 (32, 255, 255, 255, 255), "the broadcast address" },
};

/* IPv6 ranges that a gateway or the kernel may turn into the IPv4 address at an offset. */
static const struct
{
  Range range;
  guint offset;
} embedding_ranges[] = {
  { IPV6 (96, 0), 12 },                                  /* IPv4-compatible */
  { IPV6 (96, [8] = 0xff, 0xff), 12 },                   /* IPv4-translated */
  { IPV6 (96, 0x00, 0x64, 0xff, 0x9b), 12 },             /* NAT64 */
  { IPV6 (48, 0x00, 0x64, 0xff, 0x9b, 0x00, 0x01), 12 }, /* local NAT64 */
  { IPV6 (16, 0x20, 0x02), 2 },                          /* 6to4 */
};

void
srt_address_init (SrtAddress *self, const guint8 *bytes, gsize size)
{
  static const guint8 mapped[] = { [10] = 0xff, 0xff };
  gsize skip =
      size == SRT_IPV6_SIZE && memcmp (bytes, mapped, sizeof mapped) == 0 ? sizeof mapped : 0;

  *self = (SrtAddress){ .size = (guint8) (size - skip) };
  memcpy (self->bytes, bytes + skip, self->size);
}

char *
srt_address_to_string (const SrtAddress *self)
{
  char text[INET6_ADDRSTRLEN];

  return g_strdup (
      inet_ntop (self->size == SRT_IPV4_SIZE ? AF_INET : AF_INET6, self->bytes, text, sizeof text));
}

/* Takes IPv6 without brackets or zone, and IPv4 as four plain decimal numbers. */
gboolean
srt_address_parse (SrtAddress *self, const char *text)
{
  gboolean is_ipv6 = strchr (text, ':') != NULL;
  g_autofree char *printed = NULL;
  guint8 bytes[SRT_IPV6_SIZE];

  if (strchr (text, '%') != NULL || inet_pton (is_ipv6 ? AF_INET6 : AF_INET, text, bytes) != 1)
    return FALSE;

  srt_address_init (self, bytes, is_ipv6 ? SRT_IPV6_SIZE : SRT_IPV4_SIZE);
  if (is_ipv6)
    return TRUE;

  /* Some systems take leading zeros here, which their resolver reads as octal. */
  printed = srt_address_to_string (self);
  return g_str_equal (printed, text);
}

/* Keeps the first @prefix bits. */
void
srt_address_mask (SrtAddress *self, guint prefix)
{
  for (guint i = prefix / 8; i < self->size; i++)
    self->bytes[i] &= i == prefix / 8 ? 0xff00 >> prefix % 8 : 0;
}

static gboolean
is_in_range (const SrtAddress *self, const Range *range)
{
  SrtAddress start = *self;

  srt_address_mask (&start, range->prefix);
  return memcmp (&start, &range->start, sizeof start) == 0;
}

static const char *
describe_range (const SrtAddress *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (special_ranges); i++)
    if (is_in_range (self, &special_ranges[i].range))
      return special_ranges[i].description;

  return NULL;
}

gboolean
srt_address_get_embedded (const SrtAddress *self, SrtAddress *embedded)
{
  /* "::" and "::1" only look IPv4-compatible. */
  if (describe_range (self) != NULL)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (embedding_ranges); i++)
    if (is_in_range (self, &embedding_ranges[i].range))
      {
        srt_address_init (embedded, self->bytes + embedding_ranges[i].offset, SRT_IPV4_SIZE);
        return TRUE;
      }

  return FALSE;
}

gboolean
srt_address_is_loopback (const SrtAddress *self)
{
  return describe_range (self) == loopback;
}

#ifdef G_OS_UNIX

static GArray *
list_own_addresses (void)
{
  struct ifaddrs *interfaces;
  GArray *addresses;

  if (getifaddrs (&interfaces) != 0)
    return NULL;

  addresses = g_array_new (FALSE, FALSE, sizeof (SrtAddress));
  for (const struct ifaddrs *i = interfaces; i != NULL; i = i->ifa_next)
    {
      int family = i->ifa_addr != NULL ? i->ifa_addr->sa_family : AF_UNSPEC;
      SrtAddress address;

      if (family == AF_INET)
        srt_address_init (&address,
                          (const guint8 *) &((struct sockaddr_in *) i->ifa_addr)->sin_addr,
                          SRT_IPV4_SIZE);
      else if (family == AF_INET6)
        srt_address_init (&address, ((struct sockaddr_in6 *) i->ifa_addr)->sin6_addr.s6_addr,
                          SRT_IPV6_SIZE);
      else
        continue;
      g_array_append_val (addresses, address);
    }

  freeifaddrs (interfaces);
  return addresses;
}

/* Listing the interfaces costs more than a connection does, so the list is kept for a second. */
static const char *
describe_own (const SrtAddress *self)
{
  static GMutex mutex;
  static GArray *addresses;
  static gint64 expiry;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  gint64 now = g_get_monotonic_time ();

  (void) locker;
  if (addresses == NULL || now >= expiry)
    {
      g_clear_pointer (&addresses, g_array_unref);
      addresses = list_own_addresses ();
      expiry = now + G_USEC_PER_SEC;
    }
  if (addresses == NULL)
    return "perhaps an address of this machine, whose interfaces cannot be listed";

  for (guint i = 0; i < addresses->len; i++)
    if (memcmp (self, &g_array_index (addresses, SrtAddress, i), sizeof *self) == 0)
      return "an address of this machine";

  return NULL;
}

#else

/* Only an address of this machine can be bound. */
static const char *
describe_own (const SrtAddress *self)
{
  GSocketFamily family = self->size == SRT_IPV4_SIZE ? G_SOCKET_FAMILY_IPV4 : G_SOCKET_FAMILY_IPV6;
  g_autoptr (GInetAddress) address = g_inet_address_new_from_bytes (self->bytes, family);
  g_autoptr (GSocketAddress) local = g_inet_socket_address_new (address, 0);
  g_autoptr (GSocket) probe =
      g_socket_new (family, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_DEFAULT, NULL);

  if (probe == NULL)
    return "perhaps an address of this machine, which cannot be checked";

  return g_socket_bind (probe, local, FALSE, NULL) ? "an address of this machine" : NULL;
}

#endif

/* Says what @self is, if a name must not lead there; otherwise returns NULL. */
const char *
srt_address_describe_special (const SrtAddress *self)
{
  const char *description = describe_range (self);
  SrtAddress embedded;

  if (description == NULL && srt_address_get_embedded (self, &embedded))
    description = srt_address_describe_special (&embedded);

  return description != NULL ? description : describe_own (self);
}
