/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-level.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Before this (Linux 5.19), Landlock refuses every rename from one directory to another. */
#define LANDLOCK_ABI_WITH_REFER 2

static const struct
{
  SrtObstacles obstacle;
  const char *text;
} broker_obstacles[] = {
  { SRT_OBSTACLE_LISTENER_TAKEN, "another sandbox already intercepts this process's system calls" },
  { SRT_OBSTACLE_NO_LISTENER,
    "the kernel cannot pass system calls to a supervisor (Linux 5.19 can)" },
  { SRT_OBSTACLE_CANNOT_INSPECT,
    "a process may not inspect its child here (kernel.yama.ptrace_scope must be 0 or 1)" },
  { SRT_OBSTACLE_FOREIGN_PROC, "it needs a /proc of its own, or Linux 6.9" },
};

SrtLevel
srt_level_choose (SrtPolicy *policy, SrtObstacles obstacles)
{
  long abi = syscall (SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  SrtLevel level = { obstacles };

  level.host_proc = (obstacles & SRT_OBSTACLE_NO_NEW_PROC) &&
                    srt_policy_get_boolean (policy, "enableWeakerNestedSandbox");

  if (srt_policy_get_boolean (policy, "allowNestedUserNamespaces"))
    level.why_no_broker = "allowNestedUserNamespaces turns it off";
  else if (abi < LANDLOCK_ABI_WITH_REFER)
    level.why_no_broker =
        "it needs Linux 5.19 or later, with \"landlock\" in /sys/kernel/security/lsm";
  else
    level.landlock_abi = (int) abi;

  for (gsize i = 0; level.why_no_broker == NULL && i < G_N_ELEMENTS (broker_obstacles); i++)
    if (obstacles & broker_obstacles[i].obstacle)
      level.why_no_broker = broker_obstacles[i].text;

  return level;
}

static void
add_line (GString *report, gboolean works, const char *feature, const char *otherwise)
{
  g_string_append_printf (report, "%-8s %s\n", works ? "ok" : "limited", feature);
  if (!works)
    g_string_append_printf (report, "         %s\n", otherwise);
}

static gboolean
can_see_mount_roots (void)
{
  struct statx info;

  return statx (AT_FDCWD, "/", 0, 0, &info) == 0 &&
         (info.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) != 0;
}

/* For a level at which a sandbox has just been started. */
void
srt_level_describe (const SrtLevel *level, GString *report)
{
  g_autofree char *no_broker =
      g_strdup_printf ("There is none, because %s. Absent names can be created, refused writes are "
                       "not reported, Unix sockets are refused, and only ssh and programs that "
                       "heed the proxy variables reach the network.",
                       level->why_no_broker);

  add_line (report, TRUE, "user, mount, PID and network namespaces", NULL);
  add_line (report, TRUE, "the system call filter", NULL);
  add_line (report, !level->host_proc, "a /proc of its own",
            "The command sees the container's processes (enableWeakerNestedSandbox).");
  add_line (report, !(level->obstacles & SRT_OBSTACLE_INIT_CANNOT_MOUNT), "mounts made by srt-init",
            "bwrap's children get no capabilities here, or the kernel is older than 5.12. Many "
            "rules start slowly, a link can be removed, and a run ends if a protected file is "
            "replaced from outside.");
  add_line (report, can_see_mount_roots (), "protection that survives a replaced file",
            "This needs Linux 5.8.");
  add_line (report, level->landlock_abi > 0, "Landlock",
            "It is not in use, so a FIFO, or a file passed in for reading, can be written.");
  add_line (report, level->why_no_broker == NULL, "the broker", no_broker);
}
