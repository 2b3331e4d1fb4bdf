/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-request-filter.h"

/**
 * SrtRequestFilter:
 *
 * A site's own say in what a command gets and sends.
 *
 * A filter sees only what the policy allows, and can only refuse more.
 */
G_DEFINE_INTERFACE (SrtRequestFilter, srt_request_filter, G_TYPE_OBJECT)

static void
srt_request_filter_default_init (SrtRequestFilterInterface *iface)
{
}
