/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-head.h"

typedef enum
{
  HTTP_FRAMING_NONE,
  HTTP_FRAMING_LENGTH,
  HTTP_FRAMING_CHUNKED,
  HTTP_FRAMING_UNTIL_CLOSE,
} HttpFraming;

typedef enum
{
  HTTP_BODY_DONE,
  HTTP_BODY_DATA,
  HTTP_BODY_CHUNK_SIZE,
  HTTP_BODY_CHUNK_END,
  HTTP_BODY_TRAILER,
} HttpBodyState;

/* Finds the content and the end of one message's body. */
typedef struct
{
  HttpFraming framing;
  HttpBodyState state;
  guint64 remaining;
  gsize trailer_size;
} HttpBody;

gboolean http_body_init_request (HttpBody *self, const HttpHead *head, GError **error);
gboolean
http_body_init_response (HttpBody *self, const HttpHead *head, const char *method, GError **error);
gssize http_body_decode (HttpBody *self,
                         const guint8 *data,
                         gsize size,
                         GByteArray *content,
                         GError **error);
void
http_body_encode (HttpFraming framing, const GByteArray *content, gboolean last, GByteArray *out);

static inline gboolean
http_body_is_done (const HttpBody *self)
{
  return self->state == HTTP_BODY_DONE;
}
