/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "tls-engine.h"

#include <gnutls/gnutls.h>

/* A certificate for one host, with its key. */
typedef struct
{
  gnutls_certificate_credentials_t credentials;
} TlsLeaf;

gboolean tls_check (int result, const char *what, GError **error);

TlsAuthority *tls_authority_new (GBytes *certificate, GBytes *key, char **pem, GError **error);
TlsLeaf *tls_authority_dup_leaf (TlsAuthority *self, const char *host, GError **error);
void tls_authority_free (TlsAuthority *self);
void tls_leaf_unref (TlsLeaf *self);
