/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-carrier.h"

/* The connection that a client's last request used, kept for its next one. */
typedef struct
{
  ProxyStream *stream;
  char *key;
} ProxySpare;

void proxy_spare_keep (ProxySpare *spare, ProxyStream *stream, const char *key);
void proxy_spare_clear (ProxySpare *spare);

ProxyCarrier *proxy_duplex_new (ProxyLoop *loop,
                                const ProxyRoute *route,
                                const HttpHead *request,
                                HttpFraming framing,
                                gboolean has_body,
                                ProxySpare *spare,
                                ProxyWakeFunc wake,
                                gpointer user_data);
gboolean proxy_duplex_can_write (ProxyCarrier *carrier);
void proxy_duplex_write (ProxyCarrier *carrier, const GByteArray *content, gboolean last);
ProxyStream *proxy_duplex_steal_stream (ProxyCarrier *carrier);
