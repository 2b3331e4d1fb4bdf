/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-version.h"

G_BEGIN_DECLS

#define SRT_TYPE_HTTP_MESSAGE (srt_http_message_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (SrtHttpMessage, srt_http_message, SRT, HTTP_MESSAGE, GObject)

SRT_AVAILABLE_IN_ALL
SrtHttpMessage *srt_http_message_new (guint status, const char *const *headers);
SRT_AVAILABLE_IN_ALL
guint srt_http_message_get_status (SrtHttpMessage *self);
SRT_AVAILABLE_IN_ALL
const char *const *srt_http_message_get_headers (SrtHttpMessage *self);
SRT_AVAILABLE_IN_ALL
const char *srt_http_message_get_header (SrtHttpMessage *self, const char *name);
SRT_AVAILABLE_IN_ALL
void srt_http_message_set_header (SrtHttpMessage *self, const char *name, const char *value);
SRT_AVAILABLE_IN_ALL
void srt_http_message_add_header (SrtHttpMessage *self, const char *name, const char *value);
SRT_AVAILABLE_IN_ALL
void
srt_http_message_add_converter (SrtHttpMessage *self, GConverter *converter, gboolean keeps_length);
SRT_AVAILABLE_IN_ALL
gboolean srt_http_message_has_converters (SrtHttpMessage *self, gboolean *keep_length);
SRT_AVAILABLE_IN_ALL
gboolean
srt_http_message_convert (SrtHttpMessage *self, GByteArray *data, gboolean at_end, GError **error);

G_END_DECLS
