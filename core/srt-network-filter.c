/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-network-filter.h"

/**
 * SrtNetworkFilter:
 *
 * Decides on, and carries, each connection that a command makes.
 */
G_DEFINE_INTERFACE (SrtNetworkFilter, srt_network_filter, G_TYPE_OBJECT)

static void
srt_network_filter_default_init (SrtNetworkFilterInterface *iface)
{
}
