/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads each argument, then appends "<INDEX>" to each, creating it if need be. Prints a line for
 * each attempt: the inode number that was reached, or 0, and errno. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void
report (int fd, int succeeded)
{
  struct stat info;

  if (succeeded && fstat (fd, &info) == 0)
    printf ("%ju 0\n", (uintmax_t) info.st_ino);
  else
    printf ("0 %d\n", errno);
  if (fd >= 0)
    close (fd);
}

int
main (int argc, char **argv)
{
  char buffer[1024];

  for (int i = 1; i < argc; i++)
    {
      int fd = open (argv[i], O_RDONLY | O_CLOEXEC);

      report (fd,
              fd >= 0 && (read (fd, buffer, 1) > 0 || getdents64 (fd, buffer, sizeof buffer) > 0));
    }

  for (int i = 1; i < argc; i++)
    {
      int fd = open (argv[i], O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);

      report (fd, fd >= 0 && dprintf (fd, "<%d>", i - 1) > 0);
    }

  return 0;
}
