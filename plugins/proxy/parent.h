/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-request.h"

/* Asks a parent proxy for a tunnel. */
typedef struct _ParentHandshake ParentHandshake;

ParentHandshake *
parent_handshake_new (GUri *parent, const char *host, guint16 port, GByteArray *out);
gssize parent_handshake_feed (ParentHandshake *self,
                              const GByteArray *in,
                              GByteArray *out,
                              GError **error);
gboolean parent_handshake_is_done (const ParentHandshake *self);
void parent_handshake_free (ParentHandshake *self);

void parent_address_request (GUri *parent, HttpHead *request);
void parent_fail_status (guint status, GError **error);
