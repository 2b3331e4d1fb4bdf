/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A network address that keeps its name, but leads only to a route's checked addresses. */

#include "pool-address.h"

G_DECLARE_FINAL_TYPE (SrtProxyEnumerator,
                      pool_enumerator,
                      POOL,
                      ENUMERATOR,
                      GSocketAddressEnumerator)
G_DECLARE_FINAL_TYPE (SrtProxyAddress, pool_address, POOL, ADDRESS, GNetworkAddress)

struct _SrtProxyAddress
{
  GNetworkAddress parent_instance;

  GPtrArray *addresses;
};

struct _SrtProxyEnumerator
{
  GSocketAddressEnumerator parent_instance;

  SrtProxyAddress *address;
  guint next;
};

G_DEFINE_FINAL_TYPE (SrtProxyEnumerator, pool_enumerator, G_TYPE_SOCKET_ADDRESS_ENUMERATOR)

static GSocketAddress *
pool_enumerator_next (GSocketAddressEnumerator *enumerator,
                      GCancellable *cancellable,
                      GError **error)
{
  SrtProxyEnumerator *self = POOL_ENUMERATOR (enumerator);
  const GPtrArray *addresses = self->address->addresses;

  if (self->next == addresses->len)
    return NULL;
  return g_inet_socket_address_new (addresses->pdata[self->next++],
                                    g_network_address_get_port (G_NETWORK_ADDRESS (self->address)));
}

static void
pool_enumerator_finalize (GObject *object)
{
  g_object_unref (POOL_ENUMERATOR (object)->address);
  G_OBJECT_CLASS (pool_enumerator_parent_class)->finalize (object);
}

static void
pool_enumerator_class_init (SrtProxyEnumeratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pool_enumerator_finalize;
  G_SOCKET_ADDRESS_ENUMERATOR_CLASS (klass)->next = pool_enumerator_next;
}

static void
pool_enumerator_init (SrtProxyEnumerator *self)
{
}

static GSocketAddressEnumerator *
pool_address_enumerate (GSocketConnectable *connectable)
{
  SrtProxyEnumerator *enumerator = g_object_new (pool_enumerator_get_type (), NULL);

  enumerator->address = g_object_ref (POOL_ADDRESS (connectable));
  return G_SOCKET_ADDRESS_ENUMERATOR (enumerator);
}

static void
pool_address_iface_init (GSocketConnectableIface *iface)
{
  iface->enumerate = pool_address_enumerate;
  iface->proxy_enumerate = pool_address_enumerate;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtProxyAddress,
                               pool_address,
                               G_TYPE_NETWORK_ADDRESS,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SOCKET_CONNECTABLE,
                                                      pool_address_iface_init))

static void
pool_address_finalize (GObject *object)
{
  g_ptr_array_unref (POOL_ADDRESS (object)->addresses);
  G_OBJECT_CLASS (pool_address_parent_class)->finalize (object);
}

static void
pool_address_class_init (SrtProxyAddressClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pool_address_finalize;
}

static void
pool_address_init (SrtProxyAddress *self)
{
}

GSocketConnectable *
pool_address_new (const ProxyRoute *route)
{
  SrtProxyAddress *self = g_object_new (pool_address_get_type (), "hostname", route->host, "port",
                                        (guint) route->port, NULL);

  self->addresses = g_ptr_array_ref (route->addresses);
  return G_SOCKET_CONNECTABLE (self);
}
