/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-http-message.h"

G_BEGIN_DECLS

#define SRT_TYPE_REQUEST (srt_request_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (SrtRequest, srt_request, SRT, REQUEST, GObject)

SRT_AVAILABLE_IN_ALL
SrtRequest *srt_request_new (const char *method,
                             gboolean secure,
                             const char *host,
                             guint16 port,
                             const char *target,
                             SrtHttpMessage *message);
SRT_AVAILABLE_IN_ALL
const char *srt_request_get_method (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
gboolean srt_request_is_secure (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
const char *srt_request_get_host (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
guint16 srt_request_get_port (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
const char *srt_request_get_target (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
char *srt_request_dup_url (SrtRequest *self);
SRT_AVAILABLE_IN_ALL
void srt_request_set_query (SrtRequest *self, const char *query);
SRT_AVAILABLE_IN_ALL
SrtHttpMessage *srt_request_get_message (SrtRequest *self);

G_END_DECLS
