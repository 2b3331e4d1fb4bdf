/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-job.h"

G_BEGIN_DECLS

#define SRT_TYPE_NETWORK_FILTER (srt_network_filter_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_INTERFACE (SrtNetworkFilter, srt_network_filter, SRT, NETWORK_FILTER, GObject)

/**
 * SrtNetworkFilterInterface:
 * @parent_iface: the parent interface
 * @serve: takes a reference to a connection that the job's command made, and serves it without
 *   blocking until it ends or the job's cancellable is cancelled. With a `host`, the command
 *   believes that it has reached that host already; without, it speaks a proxy protocol. Called
 *   on the traffic thread.
 *
 * The methods of a [iface@NetworkFilter].
 */
struct _SrtNetworkFilterInterface
{
  GTypeInterface parent_iface;

  void (*serve) (SrtNetworkFilter *self,
                 SrtJob *job,
                 GSocket *socket,
                 const char *host,
                 guint16 port);
};

G_END_DECLS
