/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "secret.h"

GPtrArray *cred_prepare (GPtrArray *entries, SrtJob *job, GError **error);
