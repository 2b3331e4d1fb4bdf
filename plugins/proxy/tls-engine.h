/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the companion module that links GnuTLS exports. None of it does input or output. */

#pragma once

#include <gio/gio.h>

typedef struct _TlsAuthority TlsAuthority;
typedef struct _TlsRoots TlsRoots;

/* One end of a TLS connection. */
typedef struct _TlsSession TlsSession;

struct _TlsSession
{
  GByteArray *wire_in; /* the owner fills this, and empties the next */
  GByteArray *wire_out;
  gboolean is_established; /* for a client, this means that the server is verified */
  gboolean peer_has_closed;

  /* Takes the handshake on, and appends all that can be decrypted. An error is in G_TLS_ERROR. */
  gboolean (*receive) (TlsSession *self, GByteArray *plain, GError **error);
  gboolean (*send) (TlsSession *self, const GByteArray *plain);
  void (*close) (TlsSession *self);
  void (*free) (TlsSession *self);
};

typedef struct
{
  /* Takes two PEM texts, or makes a CA if both are NULL. @pem gets the certificate. */
  TlsAuthority *(*new_authority) (GBytes *certificate, GBytes *key, char **pem, GError **error);
  void (*free_authority) (TlsAuthority *authority);
  /* Too slow for the traffic thread. */
  TlsRoots *(*new_roots) (GBytes *pem, gboolean add_system_roots);
  void (*free_roots) (TlsRoots *roots);
  /* Sessions borrow the first argument. @n_live counts the session for as long as it exists. */
  TlsSession *(*accept) (TlsAuthority *authority, const char *host, guint *n_live, GError **error);
  TlsSession *(*connect) (TlsRoots *roots, const char *host, gboolean offer_http, GError **error);
} TlsEngine;
