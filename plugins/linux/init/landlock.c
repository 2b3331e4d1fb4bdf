/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "landlock.h"
#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the headers may be. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define SCOPE_SIGNAL (1ULL << 1)
#define ABI_WITH_TRUNCATE 3

#define ACCESS_MAKE                                                                                \
  (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |      \
   LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |   \
   LANDLOCK_ACCESS_FS_MAKE_SYM)

typedef struct
{
  uint64_t files;
  uint64_t network;
  uint64_t scopes;
} Ruleset;

static void
grant (int ruleset, int fd, uint64_t write_access)
{
  struct landlock_path_beneath_attr rule = { write_access, fd };
  struct stat info;

  if (fd < 0 || fstat (fd, &info) != 0)
    return;

  /* Without this, a rename from one directory to another gives EXDEV. */
  if (S_ISDIR (info.st_mode))
    rule.allowed_access |= ACCESS_REFER;

  /* EBADFD: a pipe or the like, which Landlock leaves alone. */
  if (syscall (SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0 &&
      errno != EBADFD)
    die ("add a Landlock rule");
}

static bool
is_writable (SrtMountKind kind)
{
  return kind == SRT_MOUNT_WRITE || kind == SRT_MOUNT_PRIVATE || kind == SRT_MOUNT_DEV ||
         kind == SRT_MOUNT_PROC;
}

void
landlock_apply (const Plan *plan)
{
  long abi = syscall (SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  uint64_t write_access =
      LANDLOCK_ACCESS_FS_WRITE_FILE | (abi >= ABI_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
  Ruleset handled = {
    .files = write_access | ACCESS_REFER | ((plan->flags & SRT_PLAN_GUARD) ? ACCESS_MAKE : 0),
    .scopes = abi >= SRT_LANDLOCK_ABI_WITH_SCOPES ? SCOPE_SIGNAL : 0,
  };
  autoclose int ruleset = (int) syscall (SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

  if (ruleset < 0)
    die ("make a Landlock ruleset");

  for (size_t i = 0; i < plan->n_mounts; i++)
    {
      if (is_writable (plan->mounts[i].kind))
        {
          autoclose int fd =
              open_resolved (AT_FDCWD, plan->mounts[i].path, O_PATH, RESOLVE_NO_SYMLINKS);

          grant (ruleset, fd, write_access);
        }
    }

  /* So that "> /dev/stdout" works. */
  for (size_t i = 0; i < plan->n_descriptors; i++)
    if ((fcntl (plan->descriptors[i].fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
      grant (ruleset, plan->descriptors[i].fd, write_access);

  if (syscall (SYS_landlock_restrict_self, ruleset, 0) != 0)
    die ("apply Landlock");
}
