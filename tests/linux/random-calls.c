/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* random-calls SEED COUNT: makes random file calls below the working directory and prints each
 * with its result. No path or link has a ".." that could lead out of it. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PICK(items) ((items)[roll (sizeof (items) / sizeof *(items))])
#define TOP_FD 20

typedef struct
{
  int start;
  char text[PATH_MAX];
} Path;

static unsigned long long state;

static unsigned
roll (size_t limit)
{
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned) ((state >> 33) % limit);
}

static void
pick_path (Path *path)
{
  static const char *const prefixes[] = { "",           "",     "",      "",
                                          "",           "",     "./",    "d/",
                                          "d/",         "d//",  "d/../", "a/",
                                          "b/",         "c/./", "a/b/",  "/proc/self/cwd/",
                                          "/dev/fd/20/" };
  static const char *const names[] = { "a", "b", "c", "e", "f g", "\xff*" };
  static const char *const suffixes[] = { "/", "//", "/." };
  static const int starts[] = { AT_FDCWD, TOP_FD };
  const char *prefix = PICK (prefixes), *name = PICK (names);

  path->start = roll (60) == 0 ? 99 : PICK (starts);
  if (roll (60) == 0)
    snprintf (path->text, sizeof path->text, "%s%0*d", prefix, 255 + (int) roll (2), 0);
  else if (roll (60) == 0)
    snprintf (path->text, sizeof path->text, "%s", roll (2) ? "" : ".");
  else
    snprintf (path->text, sizeof path->text, "%s%s%s", prefix, name,
              roll (10) == 0 ? PICK (suffixes) : "");

  printf (" %d:'%s'", path->start, path->text);
}

static mode_t
pick_mode (void)
{
  static const mode_t modes[] = { 0777, 0777, 0755, 0700, 0666, 0444, 0, 01777, 02755, 04755 };
  mode_t mode = PICK (modes);

  printf (" mode=%o", mode);
  return mode;
}

static int
pick_flags (void)
{
  static const int extras[] = { O_EXCL,    O_TRUNC, O_APPEND,  O_NOFOLLOW,
                                O_CLOEXEC, O_SYNC,  O_NOATIME, O_NOCTTY };
  static const int rare[] = { O_DIRECTORY, O_PATH, O_TMPFILE };
  int flags = (int) roll (3) | O_NONBLOCK;

  flags |= roll (4) > 0 ? O_CREAT : 0;
  for (unsigned n = roll (3); n > 0; n--)
    flags |= PICK (extras);
  flags |= roll (12) == 0 ? PICK (rare) : 0;

  printf (" flags=%#o", flags);
  return flags;
}

static long
describe (long result)
{
  int fd = (int) result;
  struct stat info;

  if (fd < 0 || fstat (fd, &info) != 0)
    return -1;

  /* Opening a file again through /proc cannot keep O_NOFOLLOW, which has no effect by then. */
  printf (" -> fd=%d status=%#o cloexec=%d mode=%o size=%ld", fd, fcntl (fd, F_GETFL) & ~O_NOFOLLOW,
          fcntl (fd, F_GETFD), info.st_mode, S_ISREG (info.st_mode) ? (long) info.st_size : 0);
  if (S_ISREG (info.st_mode))
    printf (" wrote=%zd", write (fd, "x", 1));
  return close (fd);
}

static long
call_open (const Path *path)
{
  int flags = pick_flags ();

  return describe (openat (path->start, path->text, flags, pick_mode ()));
}

static long
call_openat2 (const Path *path)
{
  static const unsigned restrictions[] = {
    0, RESOLVE_BENEATH, RESOLVE_IN_ROOT, RESOLVE_NO_SYMLINKS, RESOLVE_NO_MAGICLINKS, RESOLVE_NO_XDEV
  };
  struct open_how how = { .flags = pick_flags () };

  how.mode = (how.flags & O_CREAT) ? pick_mode () : 0;
  how.resolve = PICK (restrictions);
  printf (" resolve=%#llx", how.resolve);
  return describe (syscall (SYS_openat2, path->start, path->text, &how, sizeof how));
}

static long
call_mkdir (const Path *path)
{
  return mkdirat (path->start, path->text, pick_mode ());
}

static long
call_mknod (const Path *path)
{
  static const mode_t types[] = { 0, S_IFREG, S_IFIFO, S_IFIFO, S_IFSOCK, S_IFDIR, S_IFLNK };
  mode_t type = PICK (types);

  printf (" type=%o", type);
  return mknodat (path->start, path->text, type | pick_mode (), 0);
}

static long
call_symlink (const Path *path)
{
  static const char *const targets[] = {
    "a", "b", "c", "e", "e/", "a/b", "/proc/self/cwd/b", "/dev/fd/20/d", ""
  };
  const char *target = PICK (targets);

  printf (" target='%s'", target);
  return symlinkat (target, path->start, path->text);
}

static long
call_link (const Path *path)
{
  int flags = roll (2) ? AT_SYMLINK_FOLLOW : 0;
  Path to;

  pick_path (&to);
  printf (" flags=%#x", flags);
  return linkat (path->start, path->text, to.start, to.text, flags);
}

static long
call_rename (const Path *path)
{
  static const unsigned choices[] = { 0,
                                      0,
                                      0,
                                      0,
                                      RENAME_NOREPLACE,
                                      RENAME_NOREPLACE,
                                      RENAME_EXCHANGE,
                                      RENAME_EXCHANGE,
                                      RENAME_EXCHANGE | RENAME_NOREPLACE };
  unsigned flags = PICK (choices);
  Path to;

  pick_path (&to);
  printf (" flags=%#x", flags);
  return renameat2 (path->start, path->text, to.start, to.text, flags);
}

static long
call_remove (const Path *path)
{
  return unlinkat (path->start, path->text, 0) == 0
             ? 0
             : unlinkat (path->start, path->text, AT_REMOVEDIR);
}
static long
call_truncate (const Path *path)
{
  return truncate (path->text, roll (4));
}
static long
call_chmod (const Path *path)
{
  return strcmp (path->text, ".") == 0 ? 0 : fchmodat (path->start, path->text, pick_mode (), 0);
}

static const struct
{
  const char *name;
  long (*function) (const Path *path);
} calls[] = {
  { "open", call_open },     { "open", call_open },         { "openat2", call_openat2 },
  { "mkdir", call_mkdir },   { "mknod", call_mknod },       { "symlink", call_symlink },
  { "link", call_link },     { "rename", call_rename },     { "rename", call_rename },
  { "remove", call_remove }, { "remove", call_remove },     { "remove", call_remove },
  { "remove", call_remove }, { "truncate", call_truncate }, { "chmod", call_chmod },
};

int
main (int argc, char **argv)
{
  static const mode_t masks[] = { 0, 022, 022, 027, 077, 0222 };

  if (argc != 3 || mkdir ("d", 0755) != 0 || dup2 (open (".", O_PATH | O_CLOEXEC), TOP_FD) < 0)
    return 2;

  state = strtoull (argv[1], NULL, 10);
  for (long n = strtol (argv[2], NULL, 10); n > 0; n--)
    {
      unsigned i = roll (sizeof calls / sizeof *calls);
      mode_t mask = PICK (masks);
      Path path;

      umask (mask);
      printf ("%s umask=%o", calls[i].name, mask);
      pick_path (&path);
      printf (" = %s\n", calls[i].function (&path) < 0 ? strerrorname_np (errno) : "ok");
    }

  return 0;
}
