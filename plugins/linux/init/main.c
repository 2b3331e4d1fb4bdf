/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* srt-init: PID 1 of a sandbox. bwrap runs it from a descriptor, and it is static, so that no rule
 * can hide it or its loader. See srt-protocol.h for its conversation with the host. */

#include "broker.h"
#include "command.h"
#include "mounts.h"
#include "privileges.h"
#include "supervisor.h"
#include "tunnel.h"
#include "util.h"
#include "watcher.h"

#include <fcntl.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An application may have leaked descriptors into bwrap, which passes everything on. */
static void
close_inherited (void)
{
  if (syscall (SYS_close_range, SRT_INIT_FD, ~0u, 0) != 0)
    for (long fd = sysconf (_SC_OPEN_MAX); fd >= SRT_INIT_FD; fd--)
      close ((int) fd);

  if (fcntl (SRT_CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0)
    die ("keep the control socket");
}

/* The watcher holds one for each directory. The command keeps the limit that it was given. */
static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0)
    {
      limit.rlim_cur = limit.rlim_max;
      setrlimit (RLIMIT_NOFILE, &limit);
    }
}

int
main (int argc, char **argv)
{
  static Plan plan;
  Command command;
  sigset_t all;
  int proc_fd, signal_fd;

  if (argc == 3 && strcmp (argv[0], SRT_TUNNEL_PROGRAM) == 0)
    return tunnel_run (argv[1], argv[2]);

  if (getpid () != 1)
    {
      fputs ("srt-init is a part of srt, and is not run by hand\n", stderr);
      return 125;
    }

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, NULL);

  /* Not "srt-init": "pkill srt" would look to us like a signal for the whole process group. */
  prctl (PR_SET_NAME, "sandbox-init", 0, 0, 0);

  /* The command has our user id, and must not be able to trace us or open our descriptors. */
  if (prctl (PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
    die ("protect srt-init from tracing");

  close_inherited ();

  plan_receive (&plan);

  proc_fd = mounts_apply (&plan);
  if ((plan.flags & SRT_PLAN_BROKER) && !callers_init (proc_fd, plan.flags & SRT_PLAN_HOST_PROC))
    die_of_obstacle (SRT_OBSTACLE_FOREIGN_PROC);

  /* The command confines itself while we get ready, and then waits for our word. */
  command = command_fork (&plan);
  raise_descriptor_limit ();
  watcher_start ();
  if (plan.flags & SRT_PLAN_BROKER)
    broker_start (&plan);

  signal_fd = signalfd (-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signal_fd < 0)
    die ("watch for signals");

  privileges_confine (plan.arch);
  if (plan.flags & SRT_PLAN_BROKER)
    broker_listen (command_take_notify_fd (&command));

  wait_until_bound ();
  command_release (&command);
  supervise (&plan, command.pid, signal_fd);
}
