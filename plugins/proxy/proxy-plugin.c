/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "proxy-connection.h"

#define PROXY_TYPE_FILTER (proxy_filter_get_type ())
G_DECLARE_FINAL_TYPE (SrtProxyFilter, proxy_filter, PROXY, FILTER, GObject)

struct _SrtProxyFilter
{
  GObject parent_instance;

  SrtPlugin *plugin;
};

static void
proxy_filter_serve (SrtNetworkFilter *filter,
                    SrtJob *job,
                    GSocket *socket,
                    const char *host,
                    guint16 port)
{
  ProxyScope *scope = proxy_scope_get (job, PROXY_FILTER (filter)->plugin);

  if (scope != NULL)
    proxy_connection_start (scope, socket, host, port);
  else
    g_socket_close (socket, NULL);
}

static void
proxy_filter_iface_init (SrtNetworkFilterInterface *iface)
{
  iface->serve = proxy_filter_serve;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtProxyFilter,
                               proxy_filter,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (SRT_TYPE_NETWORK_FILTER,
                                                      proxy_filter_iface_init))

static void
proxy_filter_finalize (GObject *object)
{
  g_clear_object (&PROXY_FILTER (object)->plugin);
  G_OBJECT_CLASS (proxy_filter_parent_class)->finalize (object);
}

static void
proxy_filter_class_init (SrtProxyFilterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = proxy_filter_finalize;
}

static void
proxy_filter_init (SrtProxyFilter *self)
{
}

GObject *
srt_plugin_create (SrtPlugin *plugin, GType interface_type, GError **error)
{
  SrtProxyFilter *self;

  if (interface_type != SRT_TYPE_NETWORK_FILTER)
    {
      g_set_error (error, SRT_ERROR, SRT_ERROR_PLUGIN, "the proxy plugin does not provide %s",
                   g_type_name (interface_type));
      return NULL;
    }
  self = g_object_new (PROXY_TYPE_FILTER, NULL);
  self->plugin = g_object_ref (plugin);
  return G_OBJECT (self);
}
