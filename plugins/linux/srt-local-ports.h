/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The host's loopback, as a command reaches it. */

#pragma once

#include <sandbox-runtime.h>

gboolean srt_host_is_loopback (const char *host);
const char *srt_local_port_get_allowed_name (SrtPolicy *policy, const char *address, guint16 port);
gboolean srt_local_port_is_served (guint16 port);
gboolean srt_local_port_is_published (SrtPolicy *policy, guint16 port);
GArray *srt_local_ports_list (SrtPolicy *policy);
