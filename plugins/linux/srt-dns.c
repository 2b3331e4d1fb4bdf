/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-dns.h"

#include <string.h>

#define HEADER_SIZE 12
#define MAX_LABEL 63
#define MAX_NAME 253
#define CLASS_INTERNET 1
#define TIME_TO_LIVE 60

/* In the header's third and fourth bytes */
#define IS_RESPONSE 0x80
#define OPCODE 0x78
#define WANTS_RECURSION 0x01
#define OFFERS_RECURSION 0x80
#define NO_SUCH_NAME 0x03

static guint16
read_u16 (const guint8 *bytes)
{
  return (guint16) (bytes[0] << 8 | bytes[1]);
}

/* Returns FALSE for anything but a standard query with one question, which gets no answer. */
gboolean
srt_dns_parse_query (const guint8 *packet, gsize length, SrtDnsQuery *query)
{
  gsize at = HEADER_SIZE, n_name = 0;
  gboolean is_host = TRUE;

  if (length < HEADER_SIZE || (packet[2] & (IS_RESPONSE | OPCODE)) != 0 ||
      read_u16 (packet + 4) != 1)
    return FALSE;

  while (at < length && packet[at] != 0)
    {
      gsize size = packet[at++];

      if (size > MAX_LABEL || size > length - at || n_name + size > MAX_NAME)
        return FALSE;

      is_host &=
          memchr (packet + at, '.', size) == NULL && memchr (packet + at, '\0', size) == NULL;
      memcpy (query->name + n_name, packet + at, size);
      n_name += size;
      query->name[n_name++] = '.';
      at += size;
    }

  if (length - at < 5)
    return FALSE;

  query->type = read_u16 (packet + at + 1);
  query->length = at + 5;
  query->name[is_host && n_name > 0 && read_u16 (packet + at + 3) == CLASS_INTERNET ? n_name - 1
                                                                                    : 0] = '\0';

  return TRUE;
}

/* Turns the query in @packet, which has room for SRT_DNS_MAX_PACKET bytes, into its answer, and
 * returns the length. @address may be NULL. */
gsize
srt_dns_make_answer (guint8 *packet,
                     const SrtDnsQuery *query,
                     gboolean exists,
                     const guint8 *address,
                     gsize address_length)
{
  /* It starts with a pointer to the question's name. */
  const guint8 record[] = { 0xc0, HEADER_SIZE, 0, query->type,  0, CLASS_INTERNET,
                            0,    0,           0, TIME_TO_LIVE, 0, address_length };

  packet[2] = IS_RESPONSE | (packet[2] & WANTS_RECURSION);
  packet[3] = OFFERS_RECURSION | (exists ? 0 : NO_SUCH_NAME);
  memset (packet + 6, 0, HEADER_SIZE - 6);
  if (address == NULL)
    return query->length;

  packet[7] = 1;
  memcpy (packet + query->length, record, sizeof record);
  memcpy (packet + query->length + sizeof record, address, address_length);

  return query->length + sizeof record + address_length;
}
