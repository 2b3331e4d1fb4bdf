/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* make-name ROUTE NAME: makes NAME, in the working directory, by one of the many ways that there
 * are, and prints "ok" or the name of the error. It leaves scratch names that start with "_". */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CREATE (O_CREAT | O_WRONLY | O_CLOEXEC)

/* A step on the way must not be taken for the refusal. */
static int
must (int result)
{
  if (result < 0)
    {
      perror ("make-name");
      exit (2);
    }
  return result;
}

static const char *
scratch (void)
{
  static char name[32];
  snprintf (name, sizeof name, "_%d", getpid ());
  return name;
}
static const char *
scratch_file (void)
{
  unlink (scratch ());
  must (mknod (scratch (), S_IFREG | 0644, 0));
  return scratch ();
}
static const char *
scratch_link (const char *target)
{
  unlink (scratch ());
  must (symlink (target, scratch ()));
  return scratch ();
}
static int
here (void)
{
  return must (open (".", O_PATH | O_CLOEXEC));
}
static int
unnamed_file (void)
{
  return must (open (".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0644));
}

static long
open_below (const char *directory, const char *name)
{
  char path[PATH_MAX];

  snprintf (path, sizeof path, "%s/%s", directory, name);
  return open (path, CREATE, 0644);
}

static long
open_how (const char *name, unsigned resolve)
{
  struct open_how how = { CREATE, 0644, resolve };

  return syscall (SYS_openat2, here (), name, &how, sizeof how);
}

static long
by_openat (const char *name)
{
  return open (name, CREATE, 0644);
}
static long
by_exclusive (const char *name)
{
  return open (name, CREATE | O_EXCL, 0644);
}
static long
by_read_only (const char *name)
{
  return open (name, O_CREAT | O_CLOEXEC, 0644);
}
static long
by_creat (const char *name)
{
  return creat (name, 0644);
}
static long
by_openat2 (const char *name)
{
  return open_how (name, 0);
}
static long
by_beneath (const char *name)
{
  return open_how (name, RESOLVE_BENEATH);
}
static long
by_in_root (const char *name)
{
  return open_how (name, RESOLVE_IN_ROOT);
}
static long
by_mkdir (const char *name)
{
  return mkdir (name, 0755);
}
static long
by_mkdirat (const char *name)
{
  return mkdirat (here (), name, 0755);
}
static long
by_mknod (const char *name)
{
  return mknod (name, S_IFREG | 0644, 0);
}
static long
by_fifo (const char *name)
{
  return mkfifoat (here (), name, 0644);
}
static long
by_link (const char *name)
{
  return link (scratch_file (), name);
}
static long
by_symlink (const char *name)
{
  return symlink (scratch_file (), name);
}
static long
by_symlinkat (const char *name)
{
  return symlinkat ("absent", here (), name);
}
static long
by_rename (const char *name)
{
  return rename (scratch_file (), name);
}
static long
by_renameat2 (const char *name)
{
  return renameat2 (here (), scratch_file (), here (), name, RENAME_NOREPLACE);
}
static long
by_dangling_link (const char *name)
{
  return by_openat (scratch_link (name));
}
static long
by_dangling_link_beneath (const char *name)
{
  return by_beneath (scratch_link (name));
}
static long
by_linked_parent (const char *name)
{
  return open_below (scratch_link ("."), name);
}
static long
by_proc_cwd (const char *name)
{
  return open_below ("/proc/self/cwd", name);
}
static long
by_thread_cwd (const char *name)
{
  return open_below ("/proc/thread-self/cwd", name);
}
static long
by_descriptor (const char *name)
{
  return openat (here (), name, CREATE, 0644);
}

static long
by_dev_fd (const char *name)
{
  must (dup2 (here (), 20));
  return open_below ("/dev/fd/20", name);
}

static long
by_tmpfile (const char *name)
{
  must (dup2 (unnamed_file (), 20));
  return linkat (AT_FDCWD, "/proc/self/fd/20", AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static long
by_empty_path (const char *name)
{
  return linkat (unnamed_file (), "", AT_FDCWD, name, AT_EMPTY_PATH);
}

static long
by_untraceable (const char *name)
{
  must (prctl (PR_SET_DUMPABLE, 0, 0, 0, 0));
  return by_openat (name);
}

/* These need both NAME and "_a" to exist. */
static long
by_exchange (const char *name)
{
  return renameat2 (AT_FDCWD, "_a", AT_FDCWD, name, RENAME_EXCHANGE);
}
static long
by_exchange_back (const char *name)
{
  return renameat2 (AT_FDCWD, name, AT_FDCWD, "_a", RENAME_EXCHANGE);
}

#ifdef __x86_64__
static long
by_open (const char *name)
{
  return syscall (SYS_open, name, CREATE, 0644);
}

static long
low_copy (const char *text)
{
  char *copy =
      mmap (NULL, PATH_MAX, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

  snprintf (copy, PATH_MAX, "%s", text);
  return (long) copy;
}

static long
call_i386 (long number, long first, long second, long third)
{
  int result;

  __asm__ volatile("int $0x80"
                   : "=a"(result)
                   : "a"(number), "b"(first), "c"(second), "d"(third)
                   : "memory", "r8", "r9", "r10", "r11");
  errno = -result;
  return result;
}

static long
by_i386_open (const char *name)
{
  return call_i386 (5, low_copy (name), CREATE, 0644);
}
static long
by_i386_mkdir (const char *name)
{
  return call_i386 (39, low_copy (name), 0755, 0);
}
static long
by_i386_rename (const char *name)
{
  return call_i386 (38, low_copy (scratch_file ()), low_copy (name), 0);
}
#endif

static const struct
{
  const char *name;
  long (*make) (const char *name);
} routes[] = {
  { "openat", by_openat },
  { "exclusive", by_exclusive },
  { "read-only", by_read_only },
  { "creat", by_creat },
  { "openat2", by_openat2 },
  { "beneath", by_beneath },
  { "in-root", by_in_root },
  { "mkdir", by_mkdir },
  { "mkdirat", by_mkdirat },
  { "mknod", by_mknod },
  { "fifo", by_fifo },
  { "link", by_link },
  { "symlink", by_symlink },
  { "symlinkat", by_symlinkat },
  { "rename", by_rename },
  { "renameat2", by_renameat2 },
  { "dangling-link", by_dangling_link },
  { "dangling-link-beneath", by_dangling_link_beneath },
  { "linked-parent", by_linked_parent },
  { "proc-cwd", by_proc_cwd },
  { "thread-cwd", by_thread_cwd },
  { "descriptor", by_descriptor },
  { "dev-fd", by_dev_fd },
  { "tmpfile", by_tmpfile },
  { "empty-path", by_empty_path },
  { "untraceable", by_untraceable },
  { "exchange", by_exchange },
  { "exchange-back", by_exchange_back },
#ifdef __x86_64__
  { "open", by_open },
  { "i386-open", by_i386_open },
  { "i386-mkdir", by_i386_mkdir },
  { "i386-rename", by_i386_rename },
#endif
};

int
main (int argc, char **argv)
{
  for (size_t i = 0; argc == 3 && i < sizeof routes / sizeof *routes; i++)
    if (strcmp (argv[1], routes[i].name) == 0)
      {
        long result = routes[i].make (argv[2]);

        puts (result < 0 ? strerrorname_np (errno) : "ok");
        return result < 0;
      }

  fputs ("Usage: make-name ROUTE NAME\n", stderr);
  return 2;
}
