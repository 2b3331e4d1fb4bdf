/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-job-private.h"
#include "srt-sandbox-private.h"
#include "srt-traffic-private.h"

/**
 * SrtProcess:
 *
 * A command that is running in a sandbox, or has run.
 *
 * When the command ends, so does everything that it started. Dropping the last reference does not
 * end it; the application's exit does.
 */
struct _SrtProcess
{
  GObject parent_instance;

  SrtJob *job;

  GMutex mutex; /* guards the rest */
  GCond cond;
  gboolean exited;
  int wait_status;
  GPtrArray *waits; /* GTask, each with its cancellation source as task data */
};

enum
{
  SIGNAL_STOPPED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (SrtProcess, srt_process, G_TYPE_OBJECT)

/* A signal number on its way to another thread. */
typedef struct
{
  SrtProcess *process;
  int number;
} Delivery;

static void
srt_process_finalize (GObject *object)
{
  SrtProcess *self = SRT_PROCESS (object);

  g_clear_object (&self->job);
  g_clear_pointer (&self->waits, g_ptr_array_unref);
  g_mutex_clear (&self->mutex);
  g_cond_clear (&self->cond);

  G_OBJECT_CLASS (srt_process_parent_class)->finalize (object);
}

static void
srt_process_class_init (SrtProcessClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = srt_process_finalize;

  /**
   * SrtProcess::stopped:
   * @self: the process
   * @signal_number: the signal that stopped it
   *
   * A command under %SRT_COMMAND_JOB_CONTROL has been suspended, and the caller has the terminal
   * again. A program that stands in for the command stops itself, and then sends `SIGCONT`.
   */
  signals[SIGNAL_STOPPED] = g_signal_new ("stopped", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                          0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
}

static void
srt_process_init (SrtProcess *self)
{
  g_mutex_init (&self->mutex);
  g_cond_init (&self->cond);
  self->waits = g_ptr_array_new_with_free_func (g_object_unref);
}

SrtProcess *
srt_process_new (SrtJob *job)
{
  SrtProcess *self = g_object_new (SRT_TYPE_PROCESS, NULL);

  self->job = g_object_ref (job);
  return self;
}

static void
delivery_free (gpointer data)
{
  g_object_unref (((Delivery *) data)->process);
  g_free (data);
}

static void
deliver (SrtProcess *self, GMainContext *context, GSourceFunc func, int number)
{
  Delivery *delivery = g_new (Delivery, 1);

  *delivery = (Delivery){ g_object_ref (self), number };
  srt_context_post (context, func, delivery, delivery_free);
}

static gboolean
emit_stopped (gpointer data)
{
  const Delivery *delivery = data;

  g_signal_emit (delivery->process, signals[SIGNAL_STOPPED], 0, delivery->number);
  return G_SOURCE_REMOVE;
}

void
srt_process_stopped (SrtProcess *self, int signal_number)
{
  deliver (self, self->job->sandbox->context, emit_stopped, signal_number);
}

static void
complete_wait (GTask *task)
{
  GSource *cancellation = g_task_get_task_data (task);

  if (cancellation != NULL)
    g_source_destroy (cancellation);

  /* GTask turns this into an error if the wait was cancelled. */
  g_task_return_boolean (task, TRUE);
}

void
srt_process_exited (SrtProcess *self, int wait_status)
{
  g_autoptr (GPtrArray) waits = NULL;

  g_mutex_lock (&self->mutex);
  self->exited = TRUE;
  self->wait_status = wait_status;
  waits = g_steal_pointer (&self->waits);
  g_cond_broadcast (&self->cond);
  g_mutex_unlock (&self->mutex);

  for (guint i = 0; i < waits->len; i++)
    complete_wait (waits->pdata[i]);
}

/**
 * srt_process_get_command_id:
 * @self: a process
 *
 * Gets the id that its violations carry.
 *
 * Returns: the command's id, or the one that was made up for it
 */
const char *
srt_process_get_command_id (SrtProcess *self)
{
  g_return_val_if_fail (SRT_IS_PROCESS (self), NULL);

  return srt_command_get_id (self->job->command);
}

static void
wake_waiters (GCancellable *cancellable, gpointer data)
{
  SrtProcess *self = data;

  g_mutex_lock (&self->mutex);
  g_cond_broadcast (&self->cond);
  g_mutex_unlock (&self->mutex);
}

/**
 * srt_process_wait:
 * @self: a process
 * @cancellable: (nullable): ends the wait, not the command
 * @error: return location for an error
 *
 * Blocks until the command has ended. On the thread of the sandbox's main context, its violations
 * are in the log when this returns.
 *
 * Returns: %FALSE if the wait was cancelled
 */
gboolean
srt_process_wait (SrtProcess *self, GCancellable *cancellable, GError **error)
{
  gulong handler = 0;

  g_return_val_if_fail (SRT_IS_PROCESS (self), FALSE);

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (wake_waiters), self, NULL);

  g_mutex_lock (&self->mutex);
  while (!self->exited && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&self->cond, &self->mutex);
  g_mutex_unlock (&self->mutex);

  g_cancellable_disconnect (cancellable, handler);
  srt_sandbox_flush_violations (self->job->sandbox);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gboolean
on_wait_cancelled (GCancellable *cancellable, gpointer data)
{
  g_autoptr (GTask) task = g_object_ref (data);
  SrtProcess *self = g_task_get_source_object (task);
  gboolean waiting;

  g_mutex_lock (&self->mutex);
  waiting = !self->exited && g_ptr_array_remove (self->waits, task);
  g_mutex_unlock (&self->mutex);

  if (waiting)
    complete_wait (task);

  return G_SOURCE_REMOVE;
}

/**
 * srt_process_wait_async:
 * @self: a process
 * @cancellable: (nullable): ends the wait, not the command
 * @callback: (scope async): called when the command has ended
 * @user_data: passed to @callback
 *
 * The asynchronous form of [method@Process.wait].
 */
void
srt_process_wait_async (SrtProcess *self,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  gboolean exited;

  g_return_if_fail (SRT_IS_PROCESS (self));

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, srt_process_wait_async);

  g_mutex_lock (&self->mutex);
  exited = self->exited;
  if (!exited)
    g_ptr_array_add (self->waits, g_object_ref (task));
  if (!exited && cancellable != NULL)
    {
      GSource *cancellation = g_cancellable_source_new (cancellable);

      g_task_set_task_data (task, cancellation, (GDestroyNotify) g_source_unref);
      g_task_attach_source (task, cancellation, G_SOURCE_FUNC (on_wait_cancelled));
    }
  g_mutex_unlock (&self->mutex);

  if (exited)
    complete_wait (task);
}

/**
 * srt_process_wait_finish:
 * @self: a process
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@Process.wait_async].
 *
 * Returns: %FALSE if the wait was cancelled
 */
gboolean
srt_process_wait_finish (SrtProcess *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  srt_sandbox_flush_violations (self->job->sandbox);
  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * srt_process_get_status:
 * @self: a process that has been waited for
 *
 * Gets how the command ended, as [method@Gio.Subprocess.get_status] does. If the sandbox was torn
 * down around it, that reads as death by `SIGKILL`.
 *
 * Returns: the status, for [func@GLib.spawn_check_wait_status] or `WIFEXITED()` and the like
 */
int
srt_process_get_status (SrtProcess *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (SRT_IS_PROCESS (self), -1);

  locker = g_mutex_locker_new (&self->mutex);
  g_return_val_if_fail (self->exited, -1);

  return self->wait_status;
}

static gboolean
signal_backend (gpointer data)
{
  const Delivery *delivery = data;

  srt_job_send_signal (delivery->process->job, delivery->number);
  return G_SOURCE_REMOVE;
}

/**
 * srt_process_send_signal:
 * @self: a process
 * @signal_number: a Unix signal
 *
 * Sends a signal to the command. It does nothing once the command has ended.
 */
void
srt_process_send_signal (SrtProcess *self, int signal_number)
{
  g_return_if_fail (SRT_IS_PROCESS (self));
  g_return_if_fail (signal_number > 0);

  deliver (self, self->job->context, signal_backend, signal_number);
}

/**
 * srt_process_force_exit:
 * @self: a process
 *
 * Kills the command and everything that it started.
 */
void
srt_process_force_exit (SrtProcess *self)
{
  g_return_if_fail (SRT_IS_PROCESS (self));

  deliver (self, self->job->context, signal_backend, 0);
}

/**
 * srt_process_dup_warnings:
 * @self: a process
 *
 * Gets what the user should know of how the policy was applied to this command. More may be added
 * at the end while it runs, such as why the sandbox had to end it.
 *
 * Returns: (transfer full) (array zero-terminated=1): the messages
 */
char **
srt_process_dup_warnings (SrtProcess *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (SRT_IS_PROCESS (self), NULL);

  locker = g_mutex_locker_new (&self->job->warnings_mutex);
  return g_strdupv ((char **) self->job->warnings->pdata);
}
