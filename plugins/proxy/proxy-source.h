/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* How long a server may take to accept a connection. */
#define PROXY_CONNECT_TIMEOUT_MS 30000

static inline void
proxy_source_clear (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

/* Puts @source in @slot, in place of what was there, and starts it on this thread. */
static inline void
proxy_source_start (GSource **slot, GSource *source, GSourceFunc callback, gpointer user_data)
{
  proxy_source_clear (slot);
  *slot = source;
  g_source_set_callback (source, callback, user_data, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());
}
