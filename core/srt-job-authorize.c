/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decides on a connection: the policy first, then each request filter in turn. */

#include "srt-job-private.h"

#define FILTER_TIMEOUT_SECONDS 30

typedef struct
{
  char *host;
  guint16 port;
  guint next_filter;
  SrtDecision *decision; /* the policy's, until a filter objects */
  GSource *timeout;
  GCancellable *filter_cancellable;
  GCancellable *cancellable;
  gulong cancelled_id;
  gboolean answered;
} Authorization;

static void ask_next_filter (GTask *task);

static void
authorization_free (gpointer data)
{
  Authorization *self = data;

  g_cancellable_disconnect (self->cancellable, self->cancelled_id);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->filter_cancellable);
  g_clear_pointer (&self->decision, srt_decision_unref);
  g_free (self->host);
  g_free (self);
}

static void
answer (GTask *task, SrtDecision *decision)
{
  Authorization *self = g_task_get_task_data (task);

  self->answered = TRUE;
  if (!srt_decision_is_allowed (decision) && !g_cancellable_is_cancelled (self->cancellable))
    {
      g_autofree char *target = srt_host_format (self->host, self->port);

      srt_job_report_violation (g_task_get_source_object (task), SRT_VIOLATION_NETWORK_OUTBOUND,
                                target, decision);
    }

  g_task_return_pointer (task, srt_decision_ref (decision), (GDestroyNotify) srt_decision_unref);
}

static SrtRequestFilter *
get_current_filter (GTask *task)
{
  const Authorization *self = g_task_get_task_data (task);
  const SrtJob *job = g_task_get_source_object (task);

  return job->filters->pdata[self->next_filter - 1];
}

static void
answer_for_failed_filter (GTask *task, const char *what_happened)
{
  g_autofree char *reason = g_strconcat ("a request filter failed: ", what_happened, NULL);
  g_autoptr (SrtDecision) decision =
      srt_decision_new_deny (G_OBJECT_TYPE_NAME (get_current_filter (task)), reason);

  answer (task, decision);
}

static void
stop_timeout (Authorization *self)
{
  g_source_destroy (self->timeout);
  g_clear_pointer (&self->timeout, g_source_unref);
}

static gboolean
on_timeout (gpointer data)
{
  g_autoptr (GTask) task = g_object_ref (data);
  Authorization *self = g_task_get_task_data (task);

  stop_timeout (self);
  answer_for_failed_filter (task, "it did not answer in time");
  g_cancellable_cancel (self->filter_cancellable);

  return G_SOURCE_REMOVE;
}

static void
on_filter_answered (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Authorization *self = g_task_get_task_data (task);
  SrtRequestFilter *filter = get_current_filter (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (SrtDecision) decision =
      SRT_REQUEST_FILTER_GET_IFACE (filter)->check_connection_finish (filter, result, &error);

  if (self->answered)
    return;

  stop_timeout (self);
  if (decision == NULL || error != NULL)
    answer_for_failed_filter (task, error != NULL ? error->message : "it gave no answer");
  else if (!srt_decision_is_allowed (decision))
    answer (task, decision);
  else
    ask_next_filter (task);
}

static void
ask_next_filter (GTask *task)
{
  Authorization *self = g_task_get_task_data (task);
  SrtJob *job = g_task_get_source_object (task);

  while (self->next_filter < job->filters->len)
    {
      SrtRequestFilter *filter = job->filters->pdata[self->next_filter++];
      SrtRequestFilterInterface *iface = SRT_REQUEST_FILTER_GET_IFACE (filter);

      if (iface->check_connection_async == NULL)
        continue;

      self->timeout = g_timeout_source_new_seconds (FILTER_TIMEOUT_SECONDS);
      g_task_attach_source (task, self->timeout, on_timeout);
      iface->check_connection_async (filter, job, self->host, self->port, self->filter_cancellable,
                                     on_filter_answered, g_object_ref (task));
      return;
    }

  answer (task, self->decision);
}

static void
on_cancelled (GCancellable *cancellable, gpointer filter_cancellable)
{
  g_cancellable_cancel (filter_cancellable);
}

/**
 * srt_job_authorize_async:
 * @self: a job
 * @host: a host, as [func@host_canonicalize] gave it
 * @port: a port
 * @cancellable: (nullable): tells filters that the answer is no longer wanted
 * @callback: (scope async): called with the answer
 * @user_data: passed to @callback
 *
 * Asks the policy and the request filters whether the command may reach @host, and reports a
 * denial as a violation. The caller must still check each address that a name resolves to.
 */
void
srt_job_authorize_async (SrtJob *self,
                         const char *host,
                         guint16 port,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_autoptr (SrtPolicy) policy = NULL;
  g_autoptr (GTask) task = NULL;
  Authorization *authorization;

  g_return_if_fail (SRT_IS_JOB (self));
  g_return_if_fail (host != NULL);

  policy = srt_job_dup_policy (self);
  authorization = g_new0 (Authorization, 1);
  authorization->host = g_strdup (host);
  authorization->port = port;
  authorization->decision = srt_policy_check_connect (policy, host, port);

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, srt_job_authorize_async);
  g_task_set_task_data (task, authorization, authorization_free);

  if (!srt_decision_is_allowed (authorization->decision) || self->filters->len == 0)
    {
      answer (task, authorization->decision);
      return;
    }

  authorization->filter_cancellable = g_cancellable_new ();
  if (cancellable != NULL)
    {
      authorization->cancellable = g_object_ref (cancellable);
      authorization->cancelled_id = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled),
                                                           authorization->filter_cancellable, NULL);
    }
  ask_next_filter (task);
}

/**
 * srt_job_authorize_finish:
 * @self: a job
 * @result: what the callback was given
 *
 * Gets the answer. It cannot fail: whatever went wrong is a denial.
 *
 * Returns: (transfer full): the decision
 */
SrtDecision *
srt_job_authorize_finish (SrtJob *self, GAsyncResult *result)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), NULL);
}
