/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

#define PROXY_TYPE_REQUEST_RULES (proxy_request_rules_get_type ())
G_DECLARE_FINAL_TYPE (SrtProxyRequestRules, proxy_request_rules, PROXY, REQUEST_RULES, GObject)
