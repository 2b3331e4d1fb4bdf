/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "secret.h"

/* A shorter value turns up by chance in text that has nothing to do with it. */
#define DISTINCTIVE_LENGTH 8

/* About 70 bits, so that no request holds it by chance. */
#define MIN_STAND_IN_LENGTH 12

/* No syntax escapes letters and digits, and none takes a word that starts with a letter for a
 * number or an option. Knowing a stand-in gains nothing, so GRand is random enough. */
static GBytes *
make_stand_in (gsize length)
{
  static const char alphabet[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS;
  g_autoptr (GRand) rand = g_rand_new ();
  char *text = g_malloc0 (length + 1);

  for (gsize i = 0; i < length; i++)
    text[i] = alphabet[g_rand_int_range (rand, 0, i == 0 ? 26 : sizeof alphabet - 1)];

  return g_bytes_new_take (text, length);
}

static void
add_trace (CredSecret *self, GBytes *form, GBytes *replacement)
{
  if (g_ptr_array_find_with_equal_func (self->traces, form, g_bytes_equal, NULL))
    return;

  g_ptr_array_add (self->traces, g_bytes_ref (form));
  g_ptr_array_add (self->traces, g_bytes_ref (replacement));
}

CredSecret *
cred_secret_new (const char *label, const char *value, gsize length)
{
  CredSecret *self = g_new0 (CredSecret, 1);

  self->label = g_strdup (label);
  self->real = cred_text_free_to_bytes (g_string_new_len (value, (gssize) length));
  self->stand_in = make_stand_in (MAX (length, MIN_STAND_IN_LENGTH));
  self->hosts = g_ptr_array_new_with_free_func (g_object_unref);
  self->traces = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (CredSpelling i = 0; i < CRED_N_SPELLINGS; i++)
    {
      self->spelt[i] = cred_text_free_to_bytes (cred_text_spell (self->real, i));
      add_trace (self, self->spelt[i], self->stand_in);
    }

  for (guint offset = 0; offset < 3 && cred_secret_is_distinctive (self); offset++)
    {
      g_autoptr (GBytes) form =
          cred_text_free_to_bytes (cred_text_within_base64 (self->real, offset));
      g_autoptr (GBytes) replacement =
          cred_text_free_to_bytes (cred_text_within_base64 (self->stand_in, offset));

      add_trace (self, form, replacement);
    }

  return self;
}

void
cred_secret_free (CredSecret *self)
{
  for (CredSpelling i = 0; i < CRED_N_SPELLINGS; i++)
    g_bytes_unref (self->spelt[i]);
  g_ptr_array_unref (self->traces);
  g_ptr_array_unref (self->hosts);
  g_bytes_unref (self->stand_in);
  g_bytes_unref (self->real);
  g_free (self->label);
  g_free (self);
}

/* Whether any text that holds the value can be taken for a copy of it. */
gboolean
cred_secret_is_distinctive (const CredSecret *self)
{
  return g_bytes_get_size (self->real) >= DISTINCTIVE_LENGTH;
}

gboolean
cred_secret_belongs_to (const CredSecret *self, const char *host, guint16 port)
{
  for (guint i = 0; i < self->hosts->len; i++)
    if (cred_hosts_cover (self->hosts->pdata[i], host, port))
      return TRUE;

  return FALSE;
}

void
cred_secret_add_injection (const CredSecret *self, SrtCredReplacer *replacer, CredSpelling spelling)
{
  cred_replacer_add (replacer, self->stand_in, self->spelt[spelling], CRED_HOLD_PREFIX);
}

void
cred_secret_add_masking (const CredSecret *self, SrtCredReplacer *replacer, CredHold hold)
{
  for (guint i = 0; i < self->traces->len; i += 2)
    cred_replacer_add (replacer, self->traces->pdata[i], self->traces->pdata[i + 1], hold);
}
