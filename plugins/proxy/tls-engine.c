/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* TLS between buffers. The sockets stay with the main module, which moves many records a call. */

#include "tls-authority.h"

#include <errno.h>
#include <gmodule.h>
#include <gnutls/x509.h>

#define RECORD_SIZE 16384
#define OLD_VERSIONS "-VERS-TLS1.0:-VERS-TLS1.1"

struct _TlsRoots
{
  gnutls_certificate_credentials_t credentials;
};

typedef struct
{
  TlsSession base;
  gnutls_session_t tls;
  gsize n_pulled;
  TlsLeaf *leaf; /* these two are a server's */
  guint *n_live;
  char *host; /* and these a client's, which GnuTLS borrows */
  gnutls_typed_vdata_st expected[2];
} Session;

static const gnutls_datum_t http_protocols[] = { { (guint8 *) "http/1.1", 8 },
                                                 { (guint8 *) "http/1.0", 8 } };

static ssize_t
pull (gnutls_transport_ptr_t data, void *buffer, size_t size)
{
  Session *self = data;

  size = MIN (size, self->base.wire_in->len - self->n_pulled);
  if (size == 0)
    {
      gnutls_transport_set_errno (self->tls, EAGAIN);
      return -1;
    }
  memcpy (buffer, self->base.wire_in->data + self->n_pulled, size);
  self->n_pulled += size;
  return (ssize_t) size;
}

static ssize_t
push (gnutls_transport_ptr_t data, const void *buffer, size_t size)
{
  Session *self = data;

  g_byte_array_append (self->base.wire_out, buffer, (guint) size);
  return (ssize_t) size;
}

static void
explain_certificate (Session *self, GError **error)
{
  guint status = gnutls_session_get_verify_cert_status (self->tls);
  const char *why = "is not valid";

  if (status & GNUTLS_CERT_SIGNER_NOT_FOUND)
    why = "has an unknown issuer; if you trust that CA, add it to "
          "network.tlsTerminate.extraCaCertPaths";
  else if (status & GNUTLS_CERT_UNEXPECTED_OWNER)
    why = "is for another host";
  else if (status & GNUTLS_CERT_EXPIRED)
    why = "has expired";
  else if (status & GNUTLS_CERT_NOT_ACTIVATED)
    why = "is not valid yet; check the clock";
  else if (status & GNUTLS_CERT_INSECURE_ALGORITHM)
    why = "is signed with a weak algorithm";
  g_set_error (error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE, "the server's certificate %s", why);
}

static gboolean
fail (Session *self, int result, GError **error)
{
  const char *alert = result == GNUTLS_E_FATAL_ALERT_RECEIVED
                          ? gnutls_alert_get_name (gnutls_alert_get (self->tls))
                          : NULL;

  if (result == GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
    explain_certificate (self, error);
  else if (self->host != NULL &&
           (result == GNUTLS_E_REHANDSHAKE ||
            (alert != NULL && gnutls_certificate_client_get_request_status (self->tls))))
    g_set_error_literal (error, G_TLS_ERROR, G_TLS_ERROR_CERTIFICATE_REQUIRED,
                         "the server wants a client certificate; add its host to "
                         "network.tlsTerminate.excludeDomains");
  else
    g_set_error (error, G_TLS_ERROR, G_TLS_ERROR_MISC, "TLS failed: %s",
                 alert != NULL ? alert : gnutls_strerror (result));

  if (alert == NULL)
    gnutls_alert_send_appropriate (self->tls, result);
  return FALSE;
}

static int
step (Session *self, GByteArray *plain)
{
  guint length = plain->len;
  int result;

  if (!self->base.is_established)
    {
      result = gnutls_handshake (self->tls);
      self->base.is_established = result == 0;
      return result;
    }
  g_byte_array_set_size (plain, length + RECORD_SIZE);
  result = (int) gnutls_record_recv (self->tls, plain->data + length, RECORD_SIZE);
  g_byte_array_set_size (plain, length + (guint) MAX (result, 0));
  self->base.peer_has_closed = result == 0;
  return result;
}

static gboolean
session_receive (TlsSession *base, GByteArray *plain, GError **error)
{
  Session *self = (Session *) base;
  gboolean goes_on = TRUE;

  while (goes_on && !base->peer_has_closed)
    {
      gsize n_before = self->n_pulled;
      int result = step (self, plain);

      if (result == GNUTLS_E_REHANDSHAKE || (result < 0 && gnutls_error_is_fatal (result)))
        return fail (self, result, error);
      /* GnuTLS also says "again" after a message of its own, such as a session ticket. */
      goes_on = result >= 0 || self->n_pulled > n_before;
    }
  g_byte_array_remove_range (base->wire_in, 0, (guint) self->n_pulled);
  self->n_pulled = 0;
  return TRUE;
}

static gboolean
session_send (TlsSession *base, const GByteArray *plain)
{
  Session *self = (Session *) base;

  for (gsize done = 0; done < plain->len;)
    {
      gssize size = gnutls_record_send (self->tls, plain->data + done, plain->len - done);

      if (size <= 0)
        return FALSE;
      done += (gsize) size;
    }
  return TRUE;
}

static void
session_close (TlsSession *base)
{
  gnutls_bye (((Session *) base)->tls, GNUTLS_SHUT_WR);
}

static void
session_free (TlsSession *base)
{
  Session *self = (Session *) base;

  if (self->n_live != NULL)
    (*self->n_live)--;
  g_clear_pointer (&self->tls, gnutls_deinit);
  g_clear_pointer (&self->leaf, tls_leaf_unref);
  g_byte_array_unref (base->wire_in);
  g_byte_array_unref (base->wire_out);
  g_free (self->host);
  g_free (self);
}

static Session *
session_new (guint flags,
             gnutls_certificate_credentials_t credentials,
             guint n_protocols,
             GError **error)
{
  Session *self = g_new0 (Session, 1);
  int result = gnutls_init (&self->tls, flags | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS);

  self->base = (TlsSession){ g_byte_array_sized_new (1),
                             g_byte_array_sized_new (1),
                             FALSE,
                             FALSE,
                             session_receive,
                             session_send,
                             session_close,
                             session_free };
  if (result < 0)
    self->tls = NULL;
  else
    result = gnutls_set_default_priority_append (self->tls, OLD_VERSIONS, NULL, 0);
  if (result >= 0)
    result = credentials != NULL
                 ? gnutls_credentials_set (self->tls, GNUTLS_CRD_CERTIFICATE, credentials)
                 : GNUTLS_E_MEMORY_ERROR;
  if (result >= 0 && n_protocols > 0)
    result = gnutls_alpn_set_protocols (self->tls, http_protocols, n_protocols, 0);
  if (!tls_check (result, "cannot start TLS", error))
    {
      session_free (&self->base);
      return NULL;
    }

  gnutls_handshake_set_timeout (self->tls, 0);
  gnutls_transport_set_ptr (self->tls, self);
  gnutls_transport_set_pull_function (self->tls, pull);
  gnutls_transport_set_push_function (self->tls, push);
  return self;
}

static TlsSession *
engine_accept (TlsAuthority *authority, const char *host, guint *n_live, GError **error)
{
  TlsLeaf *leaf = tls_authority_dup_leaf (authority, host, error);
  Session *self = leaf != NULL ? session_new (GNUTLS_SERVER, leaf->credentials,
                                              G_N_ELEMENTS (http_protocols), error)
                               : NULL;

  if (self == NULL)
    {
      g_clear_pointer (&leaf, tls_leaf_unref);
      return NULL;
    }
  self->leaf = leaf;
  self->n_live = n_live;
  (*n_live)++;
  return &self->base;
}

static TlsSession *
engine_connect (TlsRoots *roots, const char *host, gboolean offer_http, GError **error)
{
  Session *self = session_new (GNUTLS_CLIENT, roots->credentials, offer_http ? 1 : 0, error);

  if (self == NULL)
    return NULL;
  self->host = g_strdup (host);
  self->expected[0] = (gnutls_typed_vdata_st){ GNUTLS_DT_DNS_HOSTNAME, (guint8 *) self->host };
  self->expected[1] =
      (gnutls_typed_vdata_st){ GNUTLS_DT_KEY_PURPOSE_OID, (guint8 *) GNUTLS_KP_TLS_WWW_SERVER };
  gnutls_session_set_verify_cert2 (self->tls, self->expected, G_N_ELEMENTS (self->expected), 0);

  if (g_hostname_is_ip_address (host) ||
      tls_check (gnutls_server_name_set (self->tls, GNUTLS_NAME_DNS, host, strlen (host)),
                 "cannot name the server", error))
    return &self->base;
  session_free (&self->base);
  return NULL;
}

/* Each block is read alone, so that a damaged one costs no other. A root that is missing shows
 * later, as an unknown issuer. */
static TlsRoots *
roots_new (GBytes *pem, gboolean add_system_roots)
{
  TlsRoots *self = g_new0 (TlsRoots, 1);
  g_autofree char *text = g_strndup (g_bytes_get_data (pem, NULL), g_bytes_get_size (pem));

  if (gnutls_certificate_allocate_credentials (&self->credentials) < 0)
    return self;
  if (add_system_roots)
    gnutls_certificate_set_x509_system_trust (self->credentials);
  for (char *block = text; block != NULL && *block != '\0';)
    {
      char *next = strstr (block + 1, "-----BEGIN");
      gnutls_datum_t datum = { (guint8 *) block,
                               (guint) (next != NULL ? (gsize) (next - block) : strlen (block)) };

      gnutls_certificate_set_x509_trust_mem (self->credentials, &datum, GNUTLS_X509_FMT_PEM);
      block = next;
    }
  return self;
}

static void
roots_free (TlsRoots *self)
{
  g_clear_pointer (&self->credentials, gnutls_certificate_free_credentials);
  g_free (self);
}

G_MODULE_EXPORT extern const TlsEngine srt_proxy_tls_engine;

const TlsEngine srt_proxy_tls_engine = {
  tls_authority_new, tls_authority_free, roots_new, roots_free, engine_accept, engine_connect,
};
