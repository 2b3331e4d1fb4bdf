/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A string that may hold a real value. Freed with cred_text_free(), it is overwritten first. */
typedef GString CredText;

typedef enum
{
  CRED_SPELLING_RAW,
  CRED_SPELLING_URL,
  CRED_SPELLING_JSON,
  /* Only ever looked for: what other programs' encoders write. */
  CRED_SPELLING_URL_LOWER_CASE,
  CRED_SPELLING_URL_PATH,
  CRED_SPELLING_FORM,
  CRED_SPELLING_JSON_SLASH,
  CRED_SPELLING_JSON_HTML,
  CRED_SPELLING_JSON_STRICT,
  CRED_N_SPELLINGS,
} CredSpelling;

void cred_wipe (gpointer data, gsize length);
void cred_text_free (CredText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CredText, cred_text_free)

GBytes *cred_text_free_to_bytes (CredText *text);
CredText *cred_text_spell (GBytes *value, CredSpelling spelling);
CredText *cred_text_to_base64 (const char *data, gsize length);
CredText *cred_text_from_base64 (const char *encoded);
CredText *cred_text_within_base64 (GBytes *value, guint offset);
