/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

GBytes *proxy_trust_gather_roots (SrtJob *job, SrtPolicy *policy, const char **system_store);
void
proxy_trust_give_bundle (SrtJob *job, const char *ca_pem, GBytes *roots, const char *system_store);
