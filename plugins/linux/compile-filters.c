/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Run by the build. It prints, as C, the filters that most runs need, because libseccomp takes a
 * millisecond over one. */

#include "srt-calls.h"

#include <stdio.h>

#define USUAL                                                                                      \
  (SRT_SECCOMP_NO_NAMESPACES | SRT_SECCOMP_NO_UNIX_DATAGRAMS | SRT_SECCOMP_BROKER |                \
   SRT_SECCOMP_TRAP_WRITES)

static void
print_bytes (gconstpointer data, gsize size)
{
  printf ("  { (const guint8[]){");
  for (gsize i = 0; i < size; i++)
    printf ("%s%u,", i % 24 == 0 ? "\n    " : "", ((const guint8 *) data)[i]);
  printf (" }, %" G_GSIZE_FORMAT " },\n", size);
}

int
main (void)
{
  static const SrtSeccompFlags wanted[] = { USUAL, USUAL | SRT_SECCOMP_SHARED_GROUP |
                                                       SRT_SECCOMP_TRAP_GROUP_SIGNAL };

  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++)
    {
      const SrtSeccompProgram *program = srt_seccomp_get_program (wanted[i], NULL);

      /* libseccomp refuses on an old kernel; such a filter is left to the run that needs it. */
      if (program == NULL)
        continue;

      printf ("{ %u, {\n", wanted[i]);
      print_bytes (program->code.data, program->code.size);
      print_bytes (program->calls.data, program->calls.size);
      printf ("} },\n");
    }

  return fflush (stdout) != 0;
}
