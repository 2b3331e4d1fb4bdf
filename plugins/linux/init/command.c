/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "command.h"
#include "privileges.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As in a shell, and 125 for a failure of our own. */
enum
{
  EXIT_NOT_STARTED = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127
};

static void
join_group (const Plan *plan)
{
  if ((plan->flags & SRT_PLAN_OWN_GROUP) && setpgid (0, 0) != 0)
    die ("make a process group");

  /* Should this fail, the command is stopped when it reads, and is given the terminal then. */
  if (plan->flags & SRT_PLAN_FOREGROUND)
    tcsetpgrp (plan->terminal_fd, getpid ());
}

static bool
place_descriptors (Plan *plan)
{
  Descriptor *end = plan->descriptors + plan->n_descriptors;

  /* These are bwrap's. All our others close at the exec. */
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    fcntl (fd, F_SETFD, FD_CLOEXEC);

  for (Descriptor *next = plan->descriptors; next < end; next++)
    {
      for (Descriptor *waiting = next; waiting < end; waiting++)
        if (waiting->fd == next->target &&
            (waiting->fd = fcntl (waiting->fd, F_DUPFD_CLOEXEC, 0)) < 0)
          return false;

      if (dup2 (next->fd, next->target) < 0)
        return false;
      close (next->fd);
    }

  return true;
}

static void
reset_signals (const Plan *plan)
{
  /* In the kernel's layout, all zeros means the default. libc will not touch its own two signals,
   * which posix_spawn() leaves ignored. */
  static const uint64_t default_action[8];
  sigset_t none;

  for (int number = 1; number < NSIG; number++)
    if (sigismember (&plan->ignored_signals, number) == 1)
      signal (number, SIG_IGN);
    else
      syscall (SYS_rt_sigaction, number, default_action, NULL, (size_t) NSIG / 8);

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

static bool
exists_in_path (const char *program)
{
  const char *next = getenv ("PATH");
  char path[PATH_MAX];

  while (next != NULL)
    {
      int length = (int) strcspn (next, ":");

      snprintf (path, sizeof path, "%.*s/%s", length, next, program);
      if (access (path, F_OK) == 0)
        return true;
      next = next[length] == ':' ? next + length + 1 : NULL;
    }

  return false;
}

__attribute__ ((noreturn)) static void
execute (Plan *plan)
{
  static char *empty[] = { NULL };
  const char *program = plan->argv[0];
  int code;

  reset_signals (plan);

  environ = plan->envp != NULL ? plan->envp : empty;
  execvp (program, plan->argv);
  code = errno;

  /* A directory in PATH that is hidden gives EACCES, for any name. */
  if (strchr (program, '/') == NULL &&
      (code == ENOENT || (code == EACCES && !exists_in_path (program))))
    {
      dprintf (STDERR_FILENO, "srt: %s: command not found\n", program);
      _exit (EXIT_NOT_FOUND);
    }

  dprintf (STDERR_FILENO, "srt: %s: %s\n", program, strerror (code));
  _exit (code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

pid_t
command_start (Plan *plan)
{
  pid_t pid = fork ();

  if (pid < 0)
    die ("start the command");

  if (pid > 0)
    {
      /* Whoever is at the other end must see them close when the command closes them. */
      for (size_t i = 0; i < plan->n_descriptors; i++)
        close_fd (&plan->descriptors[i].fd);
      return pid;
    }

  privileges_drop ();
  if (chdir (plan->directory) != 0)
    die ("enter the working directory %s", plan->directory);
  join_group (plan);

  if (syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &plan->syscall_filter) != 0)
    die ("install the system call filter");

  if (!srt_message_send (SRT_CONTROL_FD, SRT_MESSAGE_STARTED, 0, NULL, -1, 0))
    _exit (EXIT_NOT_STARTED);

  /* One of them may take the control socket's number, so this comes after its last use. */
  if (!place_descriptors (plan))
    {
      dprintf (STDERR_FILENO, "srt: cannot pass descriptors to the command: %s\n",
               strerror (errno));
      _exit (EXIT_NOT_STARTED);
    }

  execute (plan);
}
