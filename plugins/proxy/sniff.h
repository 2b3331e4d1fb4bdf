/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  SNIFF_OTHER,
  SNIFF_HTTP,
  SNIFF_TLS,
  SNIFF_MAYBE_HTTP, /* more bytes will tell */
  SNIFF_MAYBE_TLS,
  SNIFF_BAD_TLS,
} SniffKind;

typedef struct
{
  char name[256]; /* the server's, in printable ASCII; "" if the client gave none */
  gboolean has_protocols;
  gboolean offers_http; /* HTTP/1.1 or HTTP/1.0 is among them */
} TlsHello;

/* Tells a client's protocol from its first bytes. @hello is valid after SNIFF_TLS. */
SniffKind sniff_client (const guint8 *data, gsize size, TlsHello *hello);
