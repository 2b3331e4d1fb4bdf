/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-job.h"

G_BEGIN_DECLS

#define SRT_TYPE_REQUEST_FILTER (srt_request_filter_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_INTERFACE (SrtRequestFilter, srt_request_filter, SRT, REQUEST_FILTER, GObject)

/**
 * SrtRequestFilterInterface:
 * @parent_iface: the parent interface
 * @prepare: may edit the job's environment before its command starts; an error stops the start.
 *   Called on the thread that spawns.
 * @check_connection_async: judges a connection that the policy allows; called on the traffic
 *   thread
 * @check_connection_finish: gives the answer; an error denies
 *
 * The hooks of a [iface@RequestFilter]. All are optional.
 */
struct _SrtRequestFilterInterface
{
  GTypeInterface parent_iface;

  gboolean (*prepare) (SrtRequestFilter *self, SrtJob *job, GError **error);
  void (*check_connection_async) (SrtRequestFilter *self,
                                  SrtJob *job,
                                  const char *host,
                                  guint16 port,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
  SrtDecision *(*check_connection_finish) (SrtRequestFilter *self,
                                           GAsyncResult *result,
                                           GError **error);
};

G_END_DECLS
