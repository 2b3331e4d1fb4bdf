/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-backend.h"

/**
 * SrtBackend:
 *
 * Confines commands with the means of one operating system.
 *
 * A backend enforces the job's [class@FileMap], lets the command reach the network only through
 * [method@Job.serve], and fails rather than enforce less. One instance serves one sandbox, from
 * any thread.
 */
G_DEFINE_INTERFACE (SrtBackend, srt_backend, G_TYPE_OBJECT)

static void
srt_backend_default_init (SrtBackendInterface *iface)
{
}
