/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-scope.h"

void proxy_relay_start (ProxyScope *scope, ProxyStream *client, ProxyStream *server);
