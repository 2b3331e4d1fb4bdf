/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The thread that serves connections and watches commands, so that neither waits for the
 * application. Like GDBus's worker, it is shared, starts on first use and never ends. */

#include "srt-traffic-private.h"

#ifdef G_OS_UNIX
#include <pthread.h>
#include <signal.h>
#endif

static gpointer
run_traffic (gpointer data)
{
  GMainContext *context = data;

  g_main_context_push_thread_default (context);
  for (;;)
    g_main_context_iteration (context, TRUE);

  return NULL;
}

static GThread *
start_thread (GMainContext *context, GError **error)
{
#ifdef G_OS_UNIX
  /* The application's signals must not be handled on a thread that it knows nothing of. */
  sigset_t all, saved;
  GThread *thread;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &saved);
  thread = g_thread_try_new ("srt-traffic", run_traffic, context, error);
  pthread_sigmask (SIG_SETMASK, &saved, NULL);

  return thread;
#else
  return g_thread_try_new ("srt-traffic", run_traffic, context, error);
#endif
}

GMainContext *
srt_traffic_get_context (GError **error)
{
  static GMutex mutex;
  static GMainContext *context;
  static GThread *thread;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (context == NULL)
    context = g_main_context_new ();
  if (thread == NULL)
    thread = start_thread (context, error);

  return thread != NULL ? context : NULL;
}

/* Unlike g_main_context_invoke(), this never calls @func on the calling thread's stack. */
void
srt_context_post (GMainContext *context, GSourceFunc func, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, func, data, destroy);
  g_source_attach (source, context);
}
