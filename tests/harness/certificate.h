/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>
#include <gnutls/gnutls.h>

/* Makes a key and a self-signed certificate, which is also returned in @pem. */
gnutls_certificate_credentials_t make_credentials (char **pem);
