/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Just enough of DNS to answer a stub resolver. The packets come from inside. */

#pragma once

#include <glib.h>

#define SRT_DNS_MAX_PACKET 512

enum
{
  SRT_DNS_TYPE_A = 1,
  SRT_DNS_TYPE_PTR = 12,
  SRT_DNS_TYPE_AAAA = 28
};

typedef struct
{
  char name[256]; /* with dots; empty if it cannot be a host's */
  guint16 type;
  gsize length; /* of the packet, up to the end of the question */
} SrtDnsQuery;

gboolean srt_dns_parse_query (const guint8 *packet, gsize length, SrtDnsQuery *query);
gsize srt_dns_make_answer (guint8 *packet,
                           const SrtDnsQuery *query,
                           gboolean exists,
                           const guint8 *address,
                           gsize address_length);
