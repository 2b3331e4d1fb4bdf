/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-carrier.h"

typedef struct _ProxyDial ProxyDial;

/* Takes @stream, which has no owner yet, or else gets an error. It must free the dial. */
typedef void (*ProxyDialFunc) (ProxyStream *stream, const GError *error, gpointer user_data);

ProxyDial *proxy_dial_new (ProxyLoop *loop,
                           const ProxyRoute *route,
                           ProxyDialFunc callback,
                           gpointer user_data);
void proxy_dial_free (ProxyDial *self);
