/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "sandbox-runtime.h"

struct _SrtSandbox
{
  GObject parent_instance;

  /* Fixed once made */
  GMainContext *context; /* where signals are emitted */
  SrtPluginRegistry *registry;
  SrtBackend *backend;
  SrtNetworkFilter *network_filter;
  SrtViolationSource *violation_source; /* may be NULL */
  SrtRequestFilter *credentials;        /* may be NULL; comes after every other filter */
  guint n_rule_filters; /* the first of @filters, which apply the rules on requests */
  SrtViolationLog *log;

  GMutex mutex; /* guards the rest */
  SrtPolicy *policy;
  GPtrArray *filters;
  GQueue pending; /* violations on their way to the main context */
  guint64 n_lost;
  gboolean flush_posted;
};

gboolean srt_sandbox_load_plugins (SrtSandbox *self, const char *backend, GError **error);
SrtPolicy *srt_sandbox_dup_policy (SrtSandbox *self);
GPtrArray *srt_sandbox_list_own_files (SrtSandbox *self, SrtPolicy *policy);
void srt_sandbox_queue_violation (SrtSandbox *self, SrtViolation *violation);
void srt_sandbox_flush_violations (SrtSandbox *self);
