/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

typedef struct _ProxyLoop ProxyLoop;

/* A socket, and what is awaited from it. */
typedef struct _ProxyWatch ProxyWatch;

/* @ready holds only what was awaited, and all of it after an error or a hang-up. The callback may
 * free any watch. */
typedef void (*ProxyWatchFunc) (ProxyWatch *watch, GIOCondition ready, gpointer user_data);

ProxyLoop *proxy_loop_new (void);
void proxy_loop_free (ProxyLoop *self);

ProxyWatch *proxy_watch_new (ProxyLoop *loop, GSocket *socket);
void proxy_watch_set_callback (ProxyWatch *self, ProxyWatchFunc callback, gpointer user_data);
void proxy_watch_await (ProxyWatch *self, GIOCondition events);
GSocket *proxy_watch_get_socket (ProxyWatch *self);
void proxy_watch_reset_on_close (ProxyWatch *self);
void proxy_watch_free (ProxyWatch *self);

void proxy_socket_reset (GSocket *socket);
