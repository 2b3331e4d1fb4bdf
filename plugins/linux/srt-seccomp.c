/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The command's system call filter. */

#include "srt-seccomp.h"
#include "srt-calls.h"
#include "srt-linux-util.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>

#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

/* The newest call that these rules were written knowing of: removexattrat, from Linux 6.13. */
#define LAST_KNOWN_CALL (__NR_pidfd_open + 32)

/* 32-bit Arm has calls of its own from here on. */
#define FIRST_PRIVATE_CALL 0x0f0000

#define I386_BIND 361
#define I386_CONNECT 362
#define IOPRIO_WHO_PGRP 2
#define SOCKET_TYPE_MASK 0xf

#if defined(__s390__)
#define CLONE_FLAGS_ARGUMENT 1
#else
#define CLONE_FLAGS_ARGUMENT 0
#endif

typedef struct
{
  const char *call;
  int error;
  SrtSeccompFlags when;
  const char *reason;
  struct scmp_arg_cmp tests[2];
} Rule;

static const char io_uring[] = "io_uring, whose operations no filter sees";
static const char keyring[] = "the kernel keyring, which is shared with the host";
static const char terminal[] = "pushing input into the terminal";
static const char families[] = "socket families that a network namespace may not confine";
static const char unix_sockets[] = "Unix sockets, which reach the host's services by path";
static const char datagrams[] =
    "Unix datagram sockets, which can send to any path without connecting";
static const char namespaces[] = "new namespaces and mounts";
static const char group[] = "acting on a process group that reaches outside";
static const char opaque[] = "calls whose arguments a filter cannot read";
static const char needless[] = "kernel interfaces that get around paths";

static const char dumpable[] = "hiding from the broker, which seems to succeed";

static const Rule rules[] = {
  { "io_uring_setup", EPERM, SRT_SECCOMP_ALWAYS, io_uring },
  { "io_uring_enter", EPERM, SRT_SECCOMP_ALWAYS, io_uring },
  { "io_uring_register", EPERM, SRT_SECCOMP_ALWAYS, io_uring },

  { "add_key", EPERM, SRT_SECCOMP_ALWAYS, keyring },
  { "keyctl", EPERM, SRT_SECCOMP_ALWAYS, keyring },
  { "request_key", EPERM, SRT_SECCOMP_ALWAYS, keyring },

  { "ioctl", EPERM, SRT_SECCOMP_ALWAYS, terminal, { INT_IS (1, TIOCSTI) } },
  { "ioctl", EPERM, SRT_SECCOMP_ALWAYS, terminal, { INT_IS (1, TIOCLINUX) } },

  { "bpf", EPERM, SRT_SECCOMP_ALWAYS, needless },
  { "open_by_handle_at", EPERM, SRT_SECCOMP_ALWAYS, needless },

  /* All but AF_UNIX (1), AF_INET (2), AF_INET6 (10) and AF_NETLINK (16). */
  { "socket", EAFNOSUPPORT, SRT_SECCOMP_ALWAYS, families, { INT_IS (0, 3) } },
  { "socket", EAFNOSUPPORT, SRT_SECCOMP_ALWAYS, families, { MASKED_IS (0, 0xfffffff4u, 4) } },
  { "socket", EAFNOSUPPORT, SRT_SECCOMP_ALWAYS, families, { MASKED_IS (0, 0xfffffffeu, 8) } },
  { "socket", EAFNOSUPPORT, SRT_SECCOMP_ALWAYS, families, { INT_IS (0, 11) } },
  { "socket", EAFNOSUPPORT, SRT_SECCOMP_ALWAYS, families, { { 0, SCMP_CMP_GT, AF_NETLINK } } },

  { "socketcall", ENOSYS, SRT_SECCOMP_ALWAYS, opaque },
  { "clone3", ENOSYS, SRT_SECCOMP_NO_NAMESPACES, opaque },

  { "socket", EPERM, SRT_SECCOMP_NO_UNIX_SOCKETS, unix_sockets, { INT_IS (0, AF_UNIX) } },

  /* Even one of a pair. The mask covers SOCK_RAW too, which means the same here. */
  { "socket",
    EPERM,
    SRT_SECCOMP_NO_UNIX_DATAGRAMS,
    datagrams,
    { INT_IS (0, AF_UNIX), MASKED_IS (1, SOCKET_TYPE_MASK & ~1, SOCK_DGRAM) } },
  { "socketpair",
    EPERM,
    SRT_SECCOMP_NO_UNIX_DATAGRAMS,
    datagrams,
    { MASKED_IS (1, SOCKET_TYPE_MASK & ~1, SOCK_DGRAM) } },

  /* Without a user namespace of its own, the command has no right to any other kind. */
  { "clone",
    EPERM,
    SRT_SECCOMP_NO_NAMESPACES,
    namespaces,
    { HAS_BIT (CLONE_FLAGS_ARGUMENT, CLONE_NEWUSER) } },
  { "unshare", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces, { HAS_BIT (0, CLONE_NEWUSER) } },
  { "setns", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "mount", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "umount2", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "pivot_root", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "open_tree", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "move_mount", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "fsopen", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "fsmount", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "fspick", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },
  { "mount_setattr", EPERM, SRT_SECCOMP_NO_NAMESPACES, namespaces },

  { "prctl", 0, SRT_SECCOMP_BROKER, dumpable, { INT_IS (0, PR_SET_DUMPABLE), INT_IS (1, 0) } },

  /* The number 0 means the caller's group, whatever namespace its members are in. */
  { "kill", EPERM, SRT_SECCOMP_NO_GROUP_SIGNAL, group, { INT_IS (0, 0) } },
  { "setpriority",
    EPERM,
    SRT_SECCOMP_SHARED_GROUP,
    group,
    { INT_IS (0, PRIO_PGRP), INT_IS (1, 0) } },
  { "ioprio_set",
    EPERM,
    SRT_SECCOMP_SHARED_GROUP,
    group,
    { INT_IS (0, IOPRIO_WHO_PGRP), INT_IS (1, 0) } },
};

/* libseccomp cannot speak of calls that it does not know. A newer one, such as open_tree_attr,
 * may do what an older one is refused, and programs fall back when it seems to be missing. */
static const struct sock_filter preamble[] = {
  BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
  BPF_JUMP (BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN_CALL, 0, 2),
  BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, FIRST_PRIVATE_CALL, 1, 0),
  BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
};

/* The ABIs that this kernel may run. Any other gets ENOSYS for every call. */
static const guint32 arches[] = {
  SCMP_ARCH_NATIVE,
#if defined(__x86_64__)
  SCMP_ARCH_X86,
#elif defined(__aarch64__)
  SCMP_ARCH_ARM,
#endif
};

guint32
srt_seccomp_get_arch (void)
{
  return seccomp_arch_native ();
}

static gboolean
applies (SrtSeccompFlags when, SrtSeccompFlags flags)
{
  return (when & flags) == when;
}

/* libseccomp gives no number for a call that i386 also has under socketcall. */
static int
get_number (guint32 arch, const SrtTrap *trap)
{
  if (arch == SCMP_ARCH_X86 && trap->call.kind == SRT_CALL_BIND)
    return I386_BIND;
  if (arch == SCMP_ARCH_X86 && trap->call.kind == SRT_CALL_CONNECT)
    return I386_CONNECT;

  return seccomp_syscall_resolve_name_arch (arch, trap->name);
}

/* This and the next return 0 or a negative errno, as libseccomp does. */
static int
add_trap (scmp_filter_ctx filter, const SrtTrap *trap, SrtSeccompFlags flags, GArray *calls)
{
  static const int writing_flags[] = { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC };
  int number = seccomp_syscall_resolve_name (trap->name);
  int result = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (arches); i++)
    {
      SrtCall call = trap->call;

      call.arch = arches[i] == SCMP_ARCH_NATIVE ? seccomp_arch_native () : arches[i];
      call.number = get_number (call.arch, trap);
      if (call.number >= 0)
        g_array_append_val (calls, call);
    }

  if (trap->call.kind != SRT_CALL_OPEN || trap->call.flags == 0 || (flags & SRT_SECCOMP_TRAP_READS))
    return seccomp_rule_add_array (filter, SCMP_ACT_NOTIFY, number, trap->test.op != 0,
                                   &trap->test);

  for (gsize i = 0; result == 0 && i < G_N_ELEMENTS (writing_flags); i++)
    result = seccomp_rule_add_array (
        filter, SCMP_ACT_NOTIFY, number, 1,
        &(struct scmp_arg_cmp) HAS_BIT (trap->call.flags - 1, writing_flags[i]));

  return result;
}

static int
export_rules (scmp_filter_ctx filter, SrtSeccompFlags flags, GArray *calls, int fd)
{
  int result = seccomp_attr_set (filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO (ENOSYS));

  for (gsize i = 1; result == 0 && i < G_N_ELEMENTS (arches); i++)
    result = seccomp_arch_add (filter, arches[i]);

  for (const Rule *rule = rules; result == 0 && rule < rules + G_N_ELEMENTS (rules); rule++)
    {
      guint n_tests = (rule->tests[0].op != 0) + (rule->tests[1].op != 0);

      if (applies (rule->when, flags))
        result = seccomp_rule_add_array (filter, SCMP_ACT_ERRNO (rule->error),
                                         seccomp_syscall_resolve_name (rule->call), n_tests,
                                         rule->tests);
    }

  for (gsize i = 0; result == 0 && i < srt_n_traps; i++)
    if (applies (srt_traps[i].when, flags))
      result = add_trap (filter, &srt_traps[i], flags, calls);

  return result == 0 ? seccomp_export_bpf (filter, fd) : result;
}

static SrtSeccompProgram *
compile (SrtSeccompFlags flags, GError **error)
{
  g_auto (SrtFd) fd = srt_memfd_new ("srt-filter", preamble, sizeof preamble, error);
  g_autoptr (GMappedFile) file = NULL;
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (SrtCall));
  SrtSeccompProgram *program;
  scmp_filter_ctx filter;
  int result;

  if (fd < 0)
    return NULL;

  lseek (fd, 0, SEEK_END);
  filter = seccomp_init (SCMP_ACT_ALLOW);
  result = filter != NULL ? export_rules (filter, flags, calls, fd) : -ENOMEM;
  seccomp_release (filter);
  if (result != 0)
    {
      errno = -result;
      srt_throw_errno (error, "build the system call filter");
      return NULL;
    }

  file = g_mapped_file_new_from_fd (fd, FALSE, error);
  if (file == NULL)
    return NULL;

  program = g_new (SrtSeccompProgram, 1);
  program->code.size = g_mapped_file_get_length (file);
  program->code.data = g_memdup2 (g_mapped_file_get_contents (file), program->code.size);
  program->calls.size = calls->len * sizeof (SrtCall);
  program->calls.data = g_array_steal (calls, NULL);
  return program;
}

static const struct
{
  SrtSeccompFlags flags;
  SrtSeccompProgram program;
} precompiled[] = {
#ifdef HAVE_PRECOMPILED_FILTERS
#include "precompiled-filters.inc"
#endif
  { 0 },
};

/* A program is compiled once and kept for the life of the process. */
const SrtSeccompProgram *
srt_seccomp_get_program (SrtSeccompFlags flags, GError **error)
{
  static GMutex mutex;
  static GHashTable *programs;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  SrtSeccompProgram *program;

  for (gsize i = 0; precompiled[i].program.code.size > 0; i++)
    if (precompiled[i].flags == flags)
      return &precompiled[i].program;

  if (programs == NULL)
    programs = g_hash_table_new (NULL, NULL);

  program = g_hash_table_lookup (programs, GUINT_TO_POINTER (flags));
  if (program == NULL && (program = compile (flags, error)) != NULL)
    g_hash_table_insert (programs, GUINT_TO_POINTER (flags), program);

  return program;
}

char *
srt_seccomp_describe (SrtSeccompFlags flags)
{
  GString *text = g_string_new (NULL);
  const char *last = NULL;

  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS (rules); rule++)
    {
      if (applies (rule->when, flags) && rule->reason != last)
        {
          g_string_append_printf (text, "  %s\n", rule->reason);
          last = rule->reason;
        }
    }

  return g_string_free (text, FALSE);
}
