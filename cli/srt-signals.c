/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes srt stand in for the command: signals go to it, and srt stops and ends as it does.
 * g_unix_signal_add() takes too few signals for that, and starts a thread. */

#include "srt-signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded[] = { SIGALRM, SIGCONT, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                 SIGTSTP, SIGTTIN, SIGTTOU, SIGUSR1, SIGUSR2, SIGWINCH };

static int queue[2] = { -1, -1 };
static guint queue_source;
static volatile sig_atomic_t starting;
static volatile sig_atomic_t interrupted;

static void
on_signal (int number)
{
  guchar byte = number;
  int saved = errno;

  /* While the sandbox starts, a signal waits for the command; a second Ctrl-C does not. */
  if (starting && number == SIGINT && interrupted++)
    {
      signal (SIGINT, SIG_DFL);
      raise (SIGINT);
    }

  while (write (queue[1], &byte, 1) < 0 && errno == EINTR)
    continue;
  errno = saved;
}

/* A signal that srt was started ignoring, as under nohup, stays ignored for the command too. */
static void
set_handlers (void (*handler) (int))
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

  for (gsize i = 0; i < G_N_ELEMENTS (forwarded); i++)
    {
      struct sigaction old;

      if (sigaction (forwarded[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction (forwarded[i], &action, NULL);
    }
}

gboolean
srt_signals_catch (GError **error)
{
  if (!g_unix_open_pipe (queue, FD_CLOEXEC, error) ||
      !g_unix_set_fd_nonblocking (queue[1], TRUE, error))
    return FALSE;

  starting = TRUE;
  set_handlers (on_signal);

  return TRUE;
}

static gboolean
on_queued (int fd, GIOCondition condition, gpointer process)
{
  guchar number;

  if (read (fd, &number, 1) == 1)
    srt_process_send_signal (process, number);

  return G_SOURCE_CONTINUE;
}

static void
raise_unhandled (int number)
{
  struct sigaction action = { .sa_handler = SIG_DFL };
  struct sigaction saved;
  gboolean changed = sigaction (number, &action, &saved) == 0;

  raise (number);
  if (changed)
    sigaction (number, &saved, NULL);
}

static void
on_stopped (SrtProcess *process, int number, gpointer user_data)
{
  raise_unhandled (number);

  /* Where no shell could continue us the kernel has ignored the stop, and no SIGCONT is queued. */
  if (g_poll (&(GPollFD){ queue[0], G_IO_IN }, 1, 0) == 0)
    srt_process_send_signal (process, SIGCONT);
}

void
srt_signals_forward_to (SrtProcess *process)
{
  starting = FALSE;
  queue_source = g_unix_fd_add (queue[0], G_IO_IN, on_queued, process);
  g_signal_connect (process, "stopped", G_CALLBACK (on_stopped), NULL);
}

void
srt_signals_release (void)
{
  set_handlers (SIG_DFL);
  g_clear_handle_id (&queue_source, g_source_remove);
}

/* Returns the status to exit with. A shell breaks out of a loop only if its child died of SIGINT,
 * so in that case this does not return. */
int
srt_signals_mirror_exit (int wait_status)
{
  if (WIFEXITED (wait_status))
    return WEXITSTATUS (wait_status);

  if (WTERMSIG (wait_status) == SIGINT)
    raise_unhandled (SIGINT);

  return 128 + WTERMSIG (wait_status);
}
