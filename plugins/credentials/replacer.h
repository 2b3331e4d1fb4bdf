/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#define CRED_TYPE_REPLACER (cred_replacer_get_type ())
G_DECLARE_FINAL_TYPE (SrtCredReplacer, cred_replacer, CRED, REPLACER, GObject)

/* What is left unread at the end of a piece, until the next one comes. */
typedef enum
{
  /* Only what a match could begin with. A sender who sees what gets through can learn the text
   * from that, one byte at a time. */
  CRED_HOLD_PREFIX,
  /* Also an unfinished word, whatever it spells. */
  CRED_HOLD_WORD,
} CredHold;

SrtCredReplacer *cred_replacer_new (void);
void cred_replacer_add (SrtCredReplacer *self, GBytes *from, GBytes *to, CredHold hold);
gboolean cred_replacer_is_empty (SrtCredReplacer *self);
gboolean cred_replacer_keeps_length (SrtCredReplacer *self);
GString *cred_replacer_apply (SrtCredReplacer *self, const char *text, gsize length);
