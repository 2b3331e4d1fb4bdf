/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-body.h"

#include <sandbox-runtime.h>

/* Takes one body through its message's converters, and keeps the head's framing true to it. */
typedef struct
{
  SrtHttpMessage *message; /* NULL if there is nothing to convert */
  HttpHead *head;
  HttpFraming framing;  /* of the result */
  GByteArray *gathered; /* while this is set, the head lacks its length and cannot be sent */
  guint64 n_to_read;    /* these two count only under a length that is kept */
  guint64 n_to_write;
  gboolean finished;
} ProxyConversion;

void proxy_conversion_init (ProxyConversion *self,
                            SrtHttpMessage *message,
                            HttpHead *head,
                            const HttpBody *body);
gboolean
proxy_conversion_feed (ProxyConversion *self, GByteArray *content, gboolean last, GError **error);
void proxy_conversion_clear (ProxyConversion *self);

SrtHttpMessage *proxy_message_new (const HttpHead *head);
void proxy_message_apply (SrtHttpMessage *message, HttpHead *head);
