/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes a job from its spawn to the moment when its command runs. */

#include "srt-launch.h"
#include "srt-advice.h"
#include "srt-linux-util.h"
#include "srt-plan.h"

#include <string.h>

typedef struct
{
  SrtJob *job;
  SrtBwrapOptions options;
  SrtTerminal *terminal;
  SrtPlan *plan;
  SrtBwrap *bwrap;
  int listener_fd;
  gboolean may_use_host_proc;
  SrtObstacles obstacles;
} Launch;

static void
launch_clear (Launch *self)
{
  g_clear_pointer (&self->bwrap, srt_bwrap_free);
  g_clear_pointer (&self->plan, srt_plan_free);
  g_clear_pointer (&self->terminal, srt_terminal_free);
  srt_fd_clear (&self->listener_fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Launch, launch_clear)

static gboolean
ensure_plan (Launch *self, GError **error)
{
  if (self->plan == NULL)
    self->plan = srt_plan_new (self->job, self->terminal, error);

  return self->plan != NULL;
}

static gboolean
send_descriptor (Launch *self, SrtMessageType type, int value, int fd, GError **error)
{
  /* If bwrap has gone, what it printed says more than this error. */
  if (srt_message_send (self->bwrap->control_fd, type, value, NULL, fd, 0) || errno == EPIPE ||
      errno == ECONNRESET)
    return TRUE;

  return srt_throw_errno (error, "pass a descriptor into the sandbox");
}

static gboolean
send_plan (Launch *self, GError **error)
{
  SrtPlanFlags flags = self->plan->flags | (self->options.mounts == NULL ? SRT_PLAN_MOUNT : 0);
  g_auto (SrtFd) plan_fd = srt_plan_store (self->plan, error);
  int source, target;

  if (plan_fd < 0)
    return FALSE;

  for (guint i = 0; srt_command_get_fd (srt_job_get_command (self->job), i, &source, &target); i++)
    if (!send_descriptor (self, SRT_MESSAGE_DESCRIPTOR, target, source, error))
      return FALSE;

  if (self->terminal->mode == SRT_TERMINAL_OWNED &&
      !send_descriptor (self, SRT_MESSAGE_TERMINAL, 0, self->terminal->fd, error))
    return FALSE;

  return send_descriptor (self, SRT_MESSAGE_PLAN, flags, plan_fd, error);
}

static void
explain_silence (Launch *self, GError **error)
{
  g_autofree char *output = srt_bwrap_finish (self->bwrap);

  if (self->may_use_host_proc && srt_advice_is_about_proc (output))
    self->obstacles |= SRT_OBSTACLE_NO_NEW_PROC;
  else if (strstr (output, "--cap-add") != NULL) /* a setuid bwrap refuses that */
    self->obstacles |= SRT_OBSTACLE_INIT_CANNOT_MOUNT;

  srt_advice_set_error (error, output);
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

      if (result < 0)
        return srt_throw_errno (error, "hear from the sandbox");

      if (result > 0 && message.type == SRT_MESSAGE_STARTED && self->listener_fd >= 0)
        return TRUE;

      if (result > 0 && message.type == SRT_MESSAGE_LISTENER && self->listener_fd < 0)
        {
          self->listener_fd = g_steal_fd (&fd);
        }
      else if (result > 0 && message.type == SRT_MESSAGE_FAILED)
        {
          action = srt_printable (message.text);
          errno = message.value;
          return srt_throw_errno (error, action);
        }
      else
        {
          if (result > 0 && message.type == SRT_MESSAGE_CANNOT_MOUNT)
            self->obstacles |= SRT_OBSTACLE_INIT_CANNOT_MOUNT;
          explain_silence (self, error);
          return FALSE;
        }
    }
}

static gboolean
attempt (Launch *self, GError **error)
{
  g_clear_pointer (&self->bwrap, srt_bwrap_free);
  srt_fd_clear (&self->listener_fd);

  self->options.host_proc = (self->obstacles & SRT_OBSTACLE_NO_NEW_PROC) && self->may_use_host_proc;
  if (self->obstacles & SRT_OBSTACLE_INIT_CANNOT_MOUNT)
    {
      if (!ensure_plan (self, error))
        return FALSE;
      self->options.mounts = self->plan->mounts;
    }

  /* As a rule bwrap needs nothing from the plan, so it makes its namespaces while we plan. */
  self->bwrap = srt_bwrap_spawn (&self->options, error);

  return self->bwrap != NULL && ensure_plan (self, error) && send_plan (self, error) &&
         await_start (self, error);
}

/* @obstacles holds what earlier launches met, and gains what this one meets. */
gboolean
srt_launch (SrtJob *job, const char *init_path, SrtObstacles *obstacles, GError **error)
{
  g_autoptr (SrtPolicy) policy = srt_job_dup_policy (job);
  g_autofree char *program = srt_bwrap_find (job, error);
  g_auto (Launch) self = {
    job, { program, init_path }, .listener_fd = -1, .obstacles = *obstacles
  };

  if (program == NULL)
    return FALSE;

  self.terminal = srt_terminal_new (srt_job_get_command (job));

  self.options.new_session = self.terminal->mode == SRT_TERMINAL_DETACHED;
  self.may_use_host_proc = srt_policy_get_boolean (policy, "enableWeakerNestedSandbox");

  for (;;)
    {
      g_autoptr (GError) local_error = NULL;

      if (attempt (&self, &local_error))
        break;

      if (self.obstacles == *obstacles)
        {
          g_propagate_error (error, g_steal_pointer (&local_error));
          return FALSE;
        }

      *obstacles = self.obstacles;
      g_debug ("Starting again%s%s",
               (*obstacles & SRT_OBSTACLE_INIT_CANNOT_MOUNT) ? ", with bwrap making the mounts"
                                                             : "",
               (*obstacles & SRT_OBSTACLE_NO_NEW_PROC) ? ", with the host's /proc" : "");
    }

  g_debug ("Started under %s, process %d, with %u mounts", program, self.bwrap->pid,
           self.plan->mounts->len);
  srt_supervision_begin (job, g_steal_pointer (&self.bwrap), g_steal_pointer (&self.terminal),
                         g_steal_fd (&self.listener_fd));

  return TRUE;
}
