/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "privileges.h"
#include "util.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void
privileges_drop (void)
{
  struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { { 0 } };
  int held;

  /* Root gets back whatever is in the bounding set at each exec. */
  for (unsigned long capability = 0; (held = prctl (PR_CAPBSET_READ, capability, 0, 0, 0)) >= 0;
       capability++)
    if (held && prctl (PR_CAPBSET_DROP, capability, 0, 0, 0) != 0)
      die ("drop capability %lu", capability);

  /* This empties the ambient set too. */
  if (syscall (SYS_capset, &header, none) != 0 || prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    die ("drop privileges");
}
