/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "secret.h"

SrtDecision *cred_edit_request (GPtrArray *secrets, SrtRequest *request, gboolean allow_plaintext);
gboolean cred_edit_response (GPtrArray *secrets,
                             SrtRequest *request,
                             SrtHttpMessage *response,
                             GError **error);
