/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Just enough of SSH (RFC 4253) to turn a client away before any key exchange. */

#include "ssh.h"

#include <string.h>

#define MESSAGE_DISCONNECT 1
#define REASON_HOST_NOT_ALLOWED 1
#define BLOCK_SIZE 8
#define MIN_PADDING 4

static void
append_number (GByteArray *out, gsize number)
{
  guint32 big_endian = GUINT32_TO_BE ((guint32) number);

  g_byte_array_append (out, (const guint8 *) &big_endian, sizeof big_endian);
}

void
ssh_write_refusal (const char *text, GByteArray *out)
{
  static const guint8 version[] = "SSH-2.0-srt\r\n";
  static const guint8 zeros[BLOCK_SIZE + MIN_PADDING];
  gsize text_size = strlen (text);
  /* Two single bytes, the reason, and the lengths of the text and of an empty language tag */
  gsize size = 2 + 3 * sizeof (guint32) + text_size;
  guint8 padding = MIN_PADDING;

  while ((sizeof (guint32) + size + padding) % BLOCK_SIZE != 0)
    padding++;

  g_byte_array_append (out, version, sizeof version - 1);
  append_number (out, size + padding);
  g_byte_array_append (out, (const guint8[]){ padding, MESSAGE_DISCONNECT }, 2);
  append_number (out, REASON_HOST_NOT_ALLOWED);
  append_number (out, text_size);
  g_byte_array_append (out, (const guint8 *) text, (guint) text_size);
  append_number (out, 0);
  g_byte_array_append (out, zeros, padding);
}
