/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-carrier.h"

#include <libsoup/soup.h>

ProxyCarrier *pool_carrier_new (SoupSession *session,
                                const ProxyRoute *route,
                                const HttpHead *request,
                                ProxyWakeFunc wake,
                                gpointer user_data);
