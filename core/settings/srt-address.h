/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#define SRT_IPV4_SIZE 4
#define SRT_IPV6_SIZE 16

/* An IP address. An IPv4-mapped one is always held as IPv4, and unused bytes are zero. */
typedef struct
{
  guint8 size;
  guint8 bytes[SRT_IPV6_SIZE];
} SrtAddress;

void srt_address_init (SrtAddress *self, const guint8 *bytes, gsize size);
gboolean srt_address_parse (SrtAddress *self, const char *text);
char *srt_address_to_string (const SrtAddress *self);
void srt_address_mask (SrtAddress *self, guint prefix);
gboolean srt_address_get_embedded (const SrtAddress *self, SrtAddress *embedded);
gboolean srt_address_is_loopback (const SrtAddress *self);
const char *srt_address_describe_special (const SrtAddress *self);
