/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-carrier.h"

GSocketConnectable *pool_address_new (const ProxyRoute *route);
