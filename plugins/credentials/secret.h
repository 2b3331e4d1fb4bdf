/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "entry.h"
#include "replacer.h"
#include "text.h"

/* A value that is kept from one command. */
typedef struct
{
  char *label; /* the variable or the file that it was first found in */
  GBytes *real;
  GBytes *stand_in;
  GPtrArray *hosts; /* SrtPolicy: it goes to what any of them allows */
  GBytes *spelt[CRED_N_SPELLINGS];
  GPtrArray *traces; /* GBytes: each distinct form of the real value, then its replacement */
} CredSecret;

CredSecret *cred_secret_new (const char *label, const char *value, gsize length);
void cred_secret_free (CredSecret *self);
gboolean cred_secret_is_distinctive (const CredSecret *self);
gboolean cred_secret_belongs_to (const CredSecret *self, const char *host, guint16 port);
void cred_secret_add_injection (const CredSecret *self,
                                SrtCredReplacer *replacer,
                                CredSpelling spelling);
void cred_secret_add_masking (const CredSecret *self, SrtCredReplacer *replacer, CredHold hold);
