/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All that the host serves inside one sandbox's network namespace. srt-init only makes the
 * sockets. The host binds them, which it may do at any port because it owns the user namespace. */

#pragma once

#include "srt-publisher.h"

typedef struct _SrtNetwork SrtNetwork;

/* On the thread that spawns */
SrtNetwork *srt_network_new (SrtJob *job, gboolean has_broker, GError **error);
gboolean srt_network_request (SrtNetwork *self, int control_fd, GError **error);
gboolean
srt_network_bind_next (SrtNetwork *self, int control_fd, int fd, int error_code, GError **error);
gboolean srt_network_is_bound (const SrtNetwork *self);

/* On the traffic thread */
void srt_network_start (SrtNetwork *self, int control_fd);
SrtPublisher *srt_network_get_publisher (SrtNetwork *self);

void srt_network_free (SrtNetwork *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtNetwork, srt_network_free)
