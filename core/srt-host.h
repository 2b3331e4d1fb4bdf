/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-version.h"

G_BEGIN_DECLS

SRT_AVAILABLE_IN_ALL
char *srt_host_canonicalize (const char *host, gssize length, GError **error);
SRT_AVAILABLE_IN_ALL
char *srt_host_format (const char *host, guint16 port);

G_END_DECLS
