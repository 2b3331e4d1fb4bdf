/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

GMainContext *srt_traffic_get_context (GError **error);
void
srt_context_post (GMainContext *context, GSourceFunc func, gpointer data, GDestroyNotify destroy);
