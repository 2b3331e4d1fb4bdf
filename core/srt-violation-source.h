/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-job.h"

G_BEGIN_DECLS

#define SRT_TYPE_VIOLATION_SOURCE (srt_violation_source_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_INTERFACE (SrtViolationSource, srt_violation_source, SRT, VIOLATION_SOURCE, GObject)

/**
 * SrtViolationSourceInterface:
 * @parent_iface: the parent interface
 * @watch: begins to report what the system refuses to the job, before its command starts; an
 *   error stops the start. Called on the thread that spawns.
 * @unwatch: reports what is still pending, and lets go of the job. Called on the traffic thread
 *   when the command has ended, or could not start.
 *
 * The methods of a [iface@ViolationSource]. Both are required.
 */
struct _SrtViolationSourceInterface
{
  GTypeInterface parent_iface;

  gboolean (*watch) (SrtViolationSource *self, SrtJob *job, GError **error);
  void (*unwatch) (SrtViolationSource *self, SrtJob *job);
};

G_END_DECLS
