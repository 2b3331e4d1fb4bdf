/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes a job from its spawn to the moment when its command runs. What the machine allows is found
 * by trying: an attempt that meets an obstacle runs nothing, and the next goes round it. */

#include "srt-launch.h"
#include "srt-advice.h"
#include "srt-linux-util.h"
#include "srt-plan-send.h"
#include "srt-supervision.h"

#include <string.h>

typedef struct
{
  SrtJob *job;
  const char *init_path;
  SrtObstacles obstacles;
  gboolean trial;

  char *program;
  SrtTerminal *terminal;
  SrtPlan *plan;
  SrtBwrap *bwrap;
  SrtNetwork *network;
} Launch;

static void
end_attempt (Launch *self)
{
  g_clear_pointer (&self->bwrap, srt_bwrap_free);
  g_clear_pointer (&self->plan, srt_plan_free);
  g_clear_pointer (&self->network, srt_network_free);
}

static void
launch_clear (Launch *self)
{
  end_attempt (self);
  g_clear_pointer (&self->terminal, srt_terminal_free);
  g_free (self->program);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Launch, launch_clear)

static gboolean
explain_failure (Launch *self, SrtObstacles reported, GError **error)
{
  g_autofree char *output = srt_bwrap_finish (self->bwrap);

  self->obstacles |= reported;
  if (srt_advice_is_about_proc (output))
    self->obstacles |= SRT_OBSTACLE_NO_NEW_PROC;
  else if (strstr (output, "--cap-add") != NULL) /* a setuid bwrap refuses that */
    self->obstacles |= SRT_OBSTACLE_INIT_CANNOT_MOUNT;

  srt_advice_set_error (error, output, self->init_path);
  return FALSE;
}

static gboolean
await_start (Launch *self, GError **error)
{
  for (;;)
    {
      g_auto (SrtFd) fd = -1;
      g_autofree char *action = NULL;
      SrtMessage message;
      int result = srt_message_receive (self->bwrap->control_fd, &message, &fd, 0);

      if (result <= 0)
        return result < 0 ? srt_throw_errno (error, "hear from the sandbox")
                          : explain_failure (self, 0, error);

      if (message.type == SRT_MESSAGE_STARTED && srt_network_is_bound (self->network))
        return TRUE;

      if (message.type == SRT_MESSAGE_FAILED)
        {
          action = srt_printable (message.text);
          errno = message.value;
          return srt_throw_errno (error, action);
        }

      if (message.type != SRT_MESSAGE_SOCKET || srt_network_is_bound (self->network))
        return explain_failure (self, message.type == SRT_MESSAGE_OBSTACLE ? message.value : 0,
                                error);

      if (!srt_network_bind_next (self->network, self->bwrap->control_fd, g_steal_fd (&fd),
                                  message.value, error))
        return FALSE;
    }
}

static gboolean
attempt (Launch *self, GError **error)
{
  g_autoptr (SrtPolicy) policy = srt_job_dup_policy (self->job);
  SrtLevel level = srt_level_choose (policy, self->obstacles);
  SrtBwrapOptions options = { self->program, self->init_path,
                              self->terminal->mode == SRT_TERMINAL_DETACHED, level.host_proc };

  end_attempt (self);

  /* As a rule bwrap needs nothing from the plan, so it makes its namespaces while we plan. */
  if ((self->obstacles & SRT_OBSTACLE_INIT_CANNOT_MOUNT) == 0 &&
      (self->bwrap = srt_bwrap_spawn (&options, error)) == NULL)
    return FALSE;

  self->plan = srt_plan_new (self->job, self->terminal, &level, self->init_path, error);
  if (self->plan == NULL)
    return FALSE;
  if (self->trial)
    self->plan->flags |= SRT_PLAN_TRIAL;

  options.mounts = self->plan->mounts;
  if (self->bwrap == NULL && (self->bwrap = srt_bwrap_spawn (&options, error)) == NULL)
    return FALSE;

  self->network = srt_network_new (self->job, level.why_no_broker == NULL, error);

  return self->network != NULL &&
         srt_network_request (self->network, self->bwrap->control_fd, error) &&
         srt_plan_send (self->plan, self->terminal, self->bwrap->control_fd, error) &&
         await_start (self, error);
}

static gboolean
start (Launch *self, GError **error)
{
  self->program = srt_bwrap_find (self->job, error);
  if (self->program == NULL)
    return FALSE;

  self->terminal = srt_terminal_new (srt_job_get_command (self->job));

  for (;;)
    {
      g_autoptr (GError) local_error = NULL;
      SrtObstacles known = self->obstacles;

      if (attempt (self, &local_error))
        return TRUE;

      if (self->obstacles == known)
        {
          g_propagate_error (error, g_steal_pointer (&local_error));
          return FALSE;
        }
    }
}

/* @obstacles holds what earlier launches met, and gains what this one meets. */
gboolean
srt_launch (SrtJob *job, const char *init_path, SrtObstacles *obstacles, GError **error)
{
  g_auto (Launch) self = { job, init_path, *obstacles };
  const char *why_no_broker;

  if (!start (&self, error))
    return FALSE;

  *obstacles = self.obstacles;
  why_no_broker = self.plan->level.why_no_broker;
  g_debug ("Started under %s, process %d, with %u mounts made by %s", self.program, self.bwrap->pid,
           self.plan->mounts->len, (self.plan->flags & SRT_PLAN_MOUNT) ? "srt-init" : "bwrap");
  if (why_no_broker != NULL)
    g_debug ("There is no broker, because %s", why_no_broker);

  srt_supervision_begin (job, g_steal_pointer (&self.bwrap), g_steal_pointer (&self.terminal),
                         g_steal_pointer (&self.network));
  return TRUE;
}

/* Does all of a launch but run the command, and says how far it got. */
gboolean
srt_launch_trial (SrtJob *job, const char *init_path, GString *report, GError **error)
{
  g_auto (Launch) self = { job, init_path, .trial = TRUE };
  gboolean started = start (&self, error);

  if (self.program != NULL)
    {
      g_autofree char *shown = srt_printable (self.program);

      g_string_append_printf (report, "%-8s bubblewrap, at %s\n", "found", shown);
    }
  if (started)
    srt_level_describe (&self.plan->level, report);

  return started;
}
