/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the secrets in a variable or a file, and puts stand-ins in their place. */

#include "mask.h"

/* Escaped, a value must still be shorter than what a converter may leave unread. */
#define MAX_VALUE_KIB 64

/* Each one costs a search of every response. */
#define MAX_SECRETS 256

typedef struct
{
  CredSource *source;
  const CredEntry *entry;
  GPtrArray *secrets; /* the job's */
  CredText *masked;
  gsize n_copied;
  GPtrArray *found; /* by this entry */
} Pass;

static void
add_once (GPtrArray *array, gpointer element)
{
  if (!g_ptr_array_find (array, element, NULL))
    g_ptr_array_add (array, element);
}

static gboolean
holds_stand_in (const CredSource *source, const char *text, gsize length)
{
  g_autoptr (SrtCredReplacer) replacer = cred_replacer_new ();
  g_autoptr (CredText) changed = NULL;

  for (guint i = 0; i < source->secrets->len; i++)
    cred_secret_add_injection (source->secrets->pdata[i], replacer, CRED_SPELLING_RAW);
  changed = cred_replacer_apply (replacer, text, length);

  return changed != NULL;
}

/* One value has one stand-in, or a response could not be turned back. */
static CredSecret *
ensure_secret (Pass *pass, const char *text, gsize length, GError **error)
{
  g_autoptr (GBytes) value = g_bytes_new_static (text, length);
  const char *name = pass->source->name;
  CredSecret *secret = NULL;

  for (guint i = 0; i < pass->secrets->len; i++)
    {
      CredSecret *known = pass->secrets->pdata[i];

      if (g_bytes_equal (known->real, value) || g_bytes_equal (known->stand_in, value))
        return known;
    }

  if (length > (gsize) MAX_VALUE_KIB * 1024)
    cred_fail (error,
               "cannot mask %s: the value is longer than %d KiB; pick the secret out with extract, "
               "or use the mode \"deny\"",
               name, MAX_VALUE_KIB);
  else if (pass->secrets->len >= MAX_SECRETS)
    cred_fail (
        error,
        "cannot mask %s: there are more than %d secrets; narrow extract, or use the mode \"deny\"",
        name, MAX_SECRETS);
  else if (holds_stand_in (pass->source, text, length))
    cred_fail (error, "cannot mask %s: two entries pick parts of it that overlap; remove one",
               name);
  else
    g_ptr_array_add (pass->secrets, secret = cred_secret_new (name, text, length));

  return secret;
}

static gboolean
mask_span (Pass *pass, gsize start, gsize end, GError **error)
{
  const char *text = pass->source->text->str;
  CredSecret *secret;

  if (start < pass->n_copied)
    return cred_fail (error,
                      "cannot mask %s: the groups that extract finds overlap; take the group out "
                      "of the look-around",
                      pass->source->name);

  secret = ensure_secret (pass, text + start, end - start, error);
  if (secret == NULL)
    return FALSE;

  if (!g_ptr_array_find (secret->hosts, pass->entry->hosts, NULL))
    g_ptr_array_add (secret->hosts, g_object_ref (pass->entry->hosts));
  add_once (pass->found, secret);
  add_once (pass->source->secrets, secret);

  g_string_append_len (pass->masked, text + pass->n_copied, (gssize) (start - pass->n_copied));
  g_string_append (pass->masked, g_bytes_get_data (secret->stand_in, NULL));
  pass->n_copied = end;
  return TRUE;
}

/* Programs drop the space around a value, such as a file's last newline, before they send it. */
static gboolean
mask_whole (Pass *pass, GError **error)
{
  const CredText *text = pass->source->text;
  gsize start = 0, end = text->len;

  while (start < end && g_ascii_isspace (text->str[start]))
    start++;
  while (start < end && g_ascii_isspace (text->str[end - 1]))
    end--;

  return start == end || mask_span (pass, start, end, error);
}

static gboolean
mask_matches (Pass *pass, GError **error)
{
  const CredText *text = pass->source->text;
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GError) local_error = NULL;

  g_regex_match_full (pass->entry->extract, text->str, (gssize) text->len, 0, 0, &match,
                      &local_error);
  while (local_error == NULL && g_match_info_matches (match))
    {
      int start, end;

      if (g_match_info_fetch_pos (match, 1, &start, &end) && start < end &&
          !mask_span (pass, start, end, error))
        return FALSE;
      g_match_info_next (match, &local_error);
    }

  return local_error == NULL || cred_fail (error, "cannot mask %s: %s; simplify extract",
                                           pass->source->name, local_error->message);
}

static gboolean
handle_no_match (CredSource *source, const CredEntry *entry, SrtJob *job, GError **error)
{
  if (entry->on_no_match == CRED_NO_MATCH_ERROR)
    return cred_fail (
        error,
        "cannot mask %s: extract finds nothing in it; correct extract, or change onExtractNoMatch",
        source->name);

  if (entry->on_no_match == CRED_NO_MATCH_DENY)
    source->denied = TRUE;
  else
    srt_job_warn (job,
                  "extract finds nothing in %s, so the command can read it; set onExtractNoMatch "
                  "to \"deny\" to withhold it",
                  source->name);

  return TRUE;
}

/* Returns the source's text without any copy of @secrets, or NULL if it has none. */
static CredText *
mask_copies (const CredSource *source, GPtrArray *secrets)
{
  g_autoptr (SrtCredReplacer) replacer = cred_replacer_new ();

  for (guint i = 0; i < secrets->len; i++)
    cred_secret_add_masking (secrets->pdata[i], replacer, CRED_HOLD_PREFIX);

  return cred_replacer_apply (replacer, source->text->str, source->text->len);
}

static void
take_text (CredSource *source, CredText *text)
{
  if (text == NULL)
    return;

  cred_text_free (source->text);
  source->text = text;
}

/* Adds what it finds to @secrets. */
gboolean
cred_mask_source (CredSource *source, GPtrArray *secrets, SrtJob *job, GError **error)
{
  g_autoptr (GPtrArray) everywhere = g_ptr_array_new ();
  g_autoptr (CredText) without_copies = NULL;

  for (guint i = 0; i < source->entries->len; i++)
    {
      const CredEntry *entry = source->entries->pdata[i];
      g_autoptr (CredText) masked = g_string_sized_new (source->text->len);
      g_autoptr (GPtrArray) found = g_ptr_array_new ();
      Pass pass = { source, entry, secrets, masked, 0, found };

      if (!(entry->extract != NULL ? mask_matches : mask_whole) (&pass, error))
        return FALSE;
      if (entry->extract != NULL && found->len == 0 && !handle_no_match (source, entry, job, error))
        return FALSE;

      g_string_append_len (masked, source->text->str + pass.n_copied,
                           (gssize) (source->text->len - pass.n_copied));
      take_text (source, g_steal_pointer (&masked));
      if (entry->mask_duplicates)
        g_ptr_array_extend (everywhere, found, NULL, NULL);
    }

  take_text (source, mask_copies (source, everywhere));
  without_copies = mask_copies (source, source->secrets);
  if (without_copies != NULL && !source->denied)
    srt_job_warn (job,
                  "%s has another copy of what extract finds, which the command can read; set "
                  "maskDuplicates to true",
                  source->name);

  return TRUE;
}
