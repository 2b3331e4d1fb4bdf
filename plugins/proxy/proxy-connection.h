/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-inspection.h"

void proxy_connection_serve (ProxyScope *scope, GSocket *socket);
void proxy_connection_serve_passage (ProxyScope *scope,
                                     ProxyStream *client,
                                     ProxyStream *server,
                                     ProxyPassage *passage);
void proxy_connection_connect (ProxyScope *scope,
                               GSocket *socket,
                               const char *host,
                               guint16 port,
                               GTask *task);
