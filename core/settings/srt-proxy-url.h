/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

GUri *srt_proxy_url_parse (const char *url, GError **error);
char *srt_proxy_url_redact (const char *url);
gboolean srt_proxy_url_list_secrets (const char *url, GPtrArray *secrets);
