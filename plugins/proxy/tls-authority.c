/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CA, and the certificates that it signs. */

#include "tls-authority.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>

#define DAY ((time_t) 24 * 60 * 60)
#define CA_DAYS 3650
/* Apple's systems refuse a server certificate that lasts much longer. */
#define LEAF_DAYS 365
#define MAX_LEAVES 256
#define MAX_ID_SIZE 64

/* Stores a result of GnuTLS in a variable of that name, and tells whether it is good. */
#define OK(call) ((result = (call)) >= 0)

struct _TlsAuthority
{
  gnutls_x509_crt_t certificate;
  gnutls_x509_privkey_t key;
  gnutls_x509_privkey_t leaf_key; /* shared by all leaves, and made with the first */
  GHashTable *leaves;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlsAuthority, tls_authority_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlsLeaf, tls_leaf_unref)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gnutls_x509_crt_t, gnutls_x509_crt_deinit, NULL)

gboolean
tls_check (int result, const char *what, GError **error)
{
  if (result < 0)
    g_set_error (error, G_TLS_ERROR, G_TLS_ERROR_MISC, "%s: %s", what, gnutls_strerror (result));
  return result >= 0;
}

static int
make_key (gnutls_x509_privkey_t *key)
{
  int result;

  if (OK (gnutls_x509_privkey_init (key)) &&
      !OK (gnutls_x509_privkey_generate (*key, GNUTLS_PK_ECDSA,
                                         GNUTLS_CURVE_TO_BITS (GNUTLS_ECC_CURVE_SECP256R1), 0)))
    g_clear_pointer (key, gnutls_x509_privkey_deinit);
  return result;
}

static int
begin_certificate (gnutls_x509_crt_t *certificate,
                   gnutls_x509_privkey_t key,
                   const char *subject,
                   int days)
{
  guint8 serial[16], id[MAX_ID_SIZE];
  size_t id_size = sizeof id;
  time_t now = time (NULL);
  int result;

  if (!OK (gnutls_rnd (GNUTLS_RND_NONCE, serial, sizeof serial)))
    return result;
  /* Positive, and without a leading zero. */
  serial[0] = (serial[0] & 0x3f) | 0x40;

  if (OK (gnutls_x509_crt_init (certificate)) &&
      OK (gnutls_x509_crt_set_version (*certificate, 3)) &&
      OK (gnutls_x509_crt_set_serial (*certificate, serial, sizeof serial)) &&
      OK (gnutls_x509_crt_set_dn (*certificate, subject, NULL)) &&
      OK (gnutls_x509_crt_set_key (*certificate, key)) &&
      OK (gnutls_x509_crt_set_activation_time (*certificate, now - DAY)) &&
      OK (gnutls_x509_crt_set_expiration_time (*certificate, now + days * DAY)) &&
      OK (gnutls_x509_crt_get_key_id (*certificate, 0, id, &id_size)))
    return gnutls_x509_crt_set_subject_key_id (*certificate, id, id_size);
  return result;
}

/* The name is unique, because a sandbox inside another trusts two such CAs. */
static gboolean
generate (TlsAuthority *self, GError **error)
{
  g_autofree char *subject = g_strdup_printf ("CN=srt temporary CA %08x", g_random_int ());
  int result;

  if (OK (make_key (&self->key)) &&
      OK (begin_certificate (&self->certificate, self->key, subject, CA_DAYS)) &&
      OK (gnutls_x509_crt_set_basic_constraints (self->certificate, TRUE, 0)) &&
      OK (gnutls_x509_crt_set_key_usage (self->certificate,
                                         GNUTLS_KEY_KEY_CERT_SIGN | GNUTLS_KEY_CRL_SIGN)))
    result = gnutls_x509_crt_sign2 (self->certificate, self->certificate, self->key,
                                    GNUTLS_DIG_SHA256, 0);
  return tls_check (result, "cannot make a CA", error);
}

static gnutls_datum_t
as_datum (GBytes *bytes)
{
  return (gnutls_datum_t){ (guint8 *) g_bytes_get_data (bytes, NULL),
                           (guint) g_bytes_get_size (bytes) };
}

static const char *
find_fault (TlsAuthority *self)
{
  guint8 ours[MAX_ID_SIZE], theirs[MAX_ID_SIZE];
  size_t our_size = sizeof ours, their_size = sizeof theirs;

  if (gnutls_x509_crt_get_key_id (self->certificate, 0, ours, &our_size) < 0 ||
      gnutls_x509_privkey_get_key_id (self->key, 0, theirs, &their_size) < 0 ||
      our_size != their_size || memcmp (ours, theirs, our_size) != 0)
    return "caKeyPath is not the key of the first certificate in caCertPath; name the two that "
           "belong together";
  if (gnutls_x509_crt_get_ca_status (self->certificate, NULL) <= 0)
    return "caCertPath is not a CA's certificate; make one with basicConstraints CA:TRUE";
  if (gnutls_x509_crt_get_expiration_time (self->certificate) < time (NULL))
    return "the certificate in caCertPath has expired; renew it";
  return NULL;
}

static gboolean
import (TlsAuthority *self, gnutls_datum_t certificate, gnutls_datum_t key, GError **error)
{
  const char *fault;
  int result;

  if (!OK (gnutls_x509_crt_init (&self->certificate)) ||
      !OK (gnutls_x509_crt_import (self->certificate, &certificate, GNUTLS_X509_FMT_PEM)))
    return tls_check (result, "caCertPath must hold a certificate in PEM", error);
  if (!OK (gnutls_x509_privkey_init (&self->key)) ||
      !OK (gnutls_x509_privkey_import2 (self->key, &key, GNUTLS_X509_FMT_PEM, NULL, 0)))
    return tls_check (result, "caKeyPath must hold a key in PEM, without a password", error);

  fault = find_fault (self);
  if (fault != NULL)
    g_set_error_literal (error, G_TLS_ERROR, G_TLS_ERROR_MISC, fault);
  return fault == NULL;
}

TlsAuthority *
tls_authority_new (GBytes *certificate, GBytes *key, char **pem, GError **error)
{
  g_autoptr (TlsAuthority) self = g_new0 (TlsAuthority, 1);
  gnutls_datum_t text;

  self->leaves =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) tls_leaf_unref);
  if (!(key != NULL ? import (self, as_datum (certificate), as_datum (key), error)
                    : generate (self, error)) ||
      !tls_check (gnutls_x509_crt_export2 (self->certificate, GNUTLS_X509_FMT_PEM, &text),
                  "cannot write the CA's certificate", error))
    return NULL;

  *pem = g_strndup ((const char *) text.data, text.size);
  gnutls_free (text.data);
  return g_steal_pointer (&self);
}

void
tls_authority_free (TlsAuthority *self)
{
  g_hash_table_unref (self->leaves);
  g_clear_pointer (&self->certificate, gnutls_x509_crt_deinit);
  g_clear_pointer (&self->key, gnutls_x509_privkey_deinit);
  g_clear_pointer (&self->leaf_key, gnutls_x509_privkey_deinit);
  g_free (self);
}

static int
set_host (gnutls_x509_crt_t certificate, const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address == NULL)
    return gnutls_x509_crt_set_subject_alt_name (certificate, GNUTLS_SAN_DNSNAME, host,
                                                 (guint) strlen (host), GNUTLS_FSAN_SET);
  return gnutls_x509_crt_set_subject_alt_name (
      certificate, GNUTLS_SAN_IPADDRESS, g_inet_address_to_bytes (address),
      (guint) g_inet_address_get_native_size (address), GNUTLS_FSAN_SET);
}

/* Python refuses a certificate that does not name its issuer's key. */
static int
set_issuer_key (TlsAuthority *self, gnutls_x509_crt_t certificate)
{
  guint8 id[MAX_ID_SIZE];
  size_t size = sizeof id;

  if (gnutls_x509_crt_get_subject_key_id (self->certificate, id, &size, NULL) < 0)
    return 0;
  return gnutls_x509_crt_set_authority_key_id (certificate, id, size);
}

static int
fill_leaf (TlsAuthority *self, TlsLeaf *leaf, const char *host)
{
  g_auto (gnutls_x509_crt_t) certificate = NULL;
  int result;

  if ((self->leaf_key != NULL || OK (make_key (&self->leaf_key))) &&
      OK (begin_certificate (&certificate, self->leaf_key, "O=srt", LEAF_DAYS)) &&
      OK (set_host (certificate, host)) && OK (set_issuer_key (self, certificate)) &&
      OK (gnutls_x509_crt_set_basic_constraints (certificate, FALSE, -1)) &&
      OK (gnutls_x509_crt_set_key_usage (certificate, GNUTLS_KEY_DIGITAL_SIGNATURE)) &&
      OK (gnutls_x509_crt_set_key_purpose_oid (certificate, GNUTLS_KP_TLS_WWW_SERVER, FALSE)) &&
      OK (gnutls_x509_crt_sign2 (certificate, self->certificate, self->key, GNUTLS_DIG_UNKNOWN,
                                 0)) &&
      OK (gnutls_certificate_allocate_credentials (&leaf->credentials)))
    return gnutls_certificate_set_x509_key (leaf->credentials,
                                            (gnutls_x509_crt_t[]){ certificate, self->certificate },
                                            2, self->leaf_key);
  return result;
}

TlsLeaf *
tls_authority_dup_leaf (TlsAuthority *self, const char *host, GError **error)
{
  TlsLeaf *known = g_hash_table_lookup (self->leaves, host);
  g_autoptr (TlsLeaf) leaf = NULL;

  if (known != NULL)
    return g_rc_box_acquire (known);

  leaf = g_rc_box_new0 (TlsLeaf);
  if (!tls_check (fill_leaf (self, leaf, host), "cannot make a certificate", error))
    return NULL;
  /* Under a wildcard, the command chooses how many hosts there are. */
  if (g_hash_table_size (self->leaves) == MAX_LEAVES)
    g_hash_table_remove_all (self->leaves);
  g_hash_table_insert (self->leaves, g_strdup (host), g_rc_box_acquire (leaf));
  return g_steal_pointer (&leaf);
}

static void
leaf_clear (gpointer data)
{
  TlsLeaf *self = data;

  g_clear_pointer (&self->credentials, gnutls_certificate_free_credentials);
}

void
tls_leaf_unref (TlsLeaf *self)
{
  g_rc_box_release_full (self, leaf_clear);
}
