/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "certificate.h"

#include <gnutls/x509.h>

#define MUST_TLS(call) g_assert_cmpint (call, >=, 0)
#define DAY ((time_t) 24 * 60 * 60)

static const char *const names[] = {
  "localhost", "allowed.test", "sub.allowed.test", "denied.test", "other.test", "six.test",
};

static gnutls_x509_crt_t
make_certificate (gnutls_x509_privkey_t key)
{
  gnutls_x509_crt_t certificate;

  MUST_TLS (gnutls_x509_crt_init (&certificate));
  MUST_TLS (gnutls_x509_crt_set_version (certificate, 3));
  MUST_TLS (gnutls_x509_crt_set_serial (certificate, "\1", 1));
  MUST_TLS (gnutls_x509_crt_set_dn (certificate, "CN=Test server", NULL));
  MUST_TLS (gnutls_x509_crt_set_key (certificate, key));
  MUST_TLS (gnutls_x509_crt_set_activation_time (certificate, time (NULL) - DAY));
  MUST_TLS (gnutls_x509_crt_set_expiration_time (certificate, time (NULL) + DAY));
  MUST_TLS (gnutls_x509_crt_set_basic_constraints (certificate, TRUE, -1));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    MUST_TLS (gnutls_x509_crt_set_subject_alt_name (certificate, GNUTLS_SAN_DNSNAME, names[i],
                                                    strlen (names[i]), GNUTLS_FSAN_APPEND));
  MUST_TLS (gnutls_x509_crt_sign2 (certificate, certificate, key, GNUTLS_DIG_SHA256, 0));
  return certificate;
}

gnutls_certificate_credentials_t
make_credentials (char **pem)
{
  gnutls_certificate_credentials_t credentials;
  gnutls_x509_privkey_t key;
  gnutls_x509_crt_t certificate;
  gnutls_datum_t exported;

  MUST_TLS (gnutls_x509_privkey_init (&key));
  MUST_TLS (gnutls_x509_privkey_generate (key, GNUTLS_PK_ECDSA,
                                          GNUTLS_CURVE_TO_BITS (GNUTLS_ECC_CURVE_SECP256R1), 0));
  certificate = make_certificate (key);
  MUST_TLS (gnutls_certificate_allocate_credentials (&credentials));
  MUST_TLS (gnutls_certificate_set_x509_key (credentials, &certificate, 1, key));
  MUST_TLS (gnutls_x509_crt_export2 (certificate, GNUTLS_X509_FMT_PEM, &exported));
  *pem = g_strndup ((char *) exported.data, exported.size);

  gnutls_free (exported.data);
  gnutls_x509_crt_deinit (certificate);
  gnutls_x509_privkey_deinit (key);
  return credentials;
}
