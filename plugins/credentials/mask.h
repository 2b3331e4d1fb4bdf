/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "source.h"

gboolean cred_mask_source (CredSource *source, GPtrArray *secrets, SrtJob *job, GError **error);
