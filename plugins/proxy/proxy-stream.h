/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-loop.h"
#include "tls-engine.h"

/* A stream stops reading when it holds this much, and writers wait while as much is unsent. */
#define PROXY_STREAM_LIMIT 65536

typedef void (*ProxyWakeFunc) (gpointer user_data);

/* A socket with a bounded buffer in each direction. It reads and writes by itself, and wakes its
 * owner afterwards. */
typedef struct
{
  ProxyWatch *watch;
  GByteArray *in;
  GByteArray *out;
  TlsSession *tls; /* if set, it stands between the buffers and the socket */
  GError *tls_error;
  gboolean is_closing;
  gboolean is_shut_down;
  gboolean at_end; /* no more will be read */
  gboolean read_failed;
  gboolean write_failed;
  gboolean wants_turn;
  ProxyWakeFunc wake;
  gpointer user_data;
} ProxyStream;

ProxyStream *proxy_stream_new (ProxyWatch *watch, ProxyWakeFunc wake, gpointer user_data);
void proxy_stream_set_owner (ProxyStream *self, ProxyWakeFunc wake, gpointer user_data);
gboolean proxy_stream_fill (ProxyStream *self);
void proxy_stream_consume (ProxyStream *self, gsize size);
void proxy_stream_flush (ProxyStream *self);
gboolean proxy_stream_is_sent (const ProxyStream *self);
gboolean proxy_stream_shut_down (ProxyStream *self, gboolean close_tls);
void proxy_stream_start_tls (ProxyStream *self, TlsSession *session);
gboolean proxy_stream_check_handshake (ProxyStream *self, gboolean timed_out, GError **error);
void proxy_stream_request_turn (ProxyStream *self);
void proxy_stream_free (ProxyStream *self);
