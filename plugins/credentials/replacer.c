/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replaces several byte strings in a stream. The leftmost match wins, then the longest, then the
 * first added; a replacement is not searched again. What cannot be decided yet is left unread, so
 * no part of the stream is kept here. */

#include "replacer.h"

#include <string.h>

typedef struct
{
  GBytes *from_owner;
  GBytes *to_owner;
  const char *from;
  const char *to;
  gsize from_length;
  gsize to_length;
  CredHold hold;
  const char *next; /* during a pass: the next match, or the end; NULL before the first search */
} Pair;

struct _SrtCredReplacer
{
  GObject parent_instance;

  GArray *pairs;
  gsize longest_from;
  gsize longest_to;
  gboolean changes_length;
};

static const char *
search (const Pair *pair, const char *start, const char *end)
{
#ifdef G_OS_UNIX
  const char *found = memmem (start, end - start, pair->from, pair->from_length);

  return found != NULL ? found : end;
#else
  for (; (start = memchr (start, pair->from[0], end - start)) != NULL; start++)
    if ((gsize) (end - start) >= pair->from_length &&
        memcmp (start, pair->from, pair->from_length) == 0)
      return start;

  return end;
#endif
}

/* Returns the pair that matches first before @limit, or NULL. */
static const Pair *
find_match (SrtCredReplacer *self, const char *start, const char *limit, const char *end)
{
  const Pair *best = NULL;

  for (guint i = 0; i < self->pairs->len; i++)
    {
      Pair *pair = &g_array_index (self->pairs, Pair, i);

      if (pair->next == NULL || pair->next < start)
        pair->next = search (pair, start, end);
      if (pair->next < limit &&
          (best == NULL || pair->next < best->next ||
           (pair->next == best->next && pair->from_length > best->from_length)))
        best = pair;
    }

  return best;
}

/* Returns the first place where a match could begin and go on past @end, or @end. */
static const char *
find_undecided (const Pair *pair, const char *start, const char *end)
{
  const char *compared_end = end;

  if ((gsize) (end - start) >= pair->from_length)
    start = end - pair->from_length + 1;
  while (pair->hold == CRED_HOLD_WORD && compared_end > start && g_ascii_isgraph (compared_end[-1]))
    compared_end--;

  for (; (start = memchr (start, pair->from[0], compared_end - start)) != NULL; start++)
    if (memcmp (start, pair->from, compared_end - start) == 0)
      return start;

  return compared_end;
}

static const char *
find_limit (SrtCredReplacer *self, const char *start, const char *end)
{
  const char *limit = end;

  for (guint i = 0; i < self->pairs->len; i++)
    {
      const char *undecided = find_undecided (&g_array_index (self->pairs, Pair, i), start, end);

      limit = MIN (limit, undecided);
    }

  return limit;
}

/* Advances *@input and *@output. Returns FALSE if it stopped for lack of room. */
static gboolean
run_pass (SrtCredReplacer *self,
          const char **input,
          const char *end,
          gboolean at_end,
          char **output,
          const char *output_end)
{
  const char *limit = at_end ? end : find_limit (self, *input, end);

  for (guint i = 0; i < self->pairs->len; i++)
    g_array_index (self->pairs, Pair, i).next = NULL;

  for (;;)
    {
      const Pair *match = find_match (self, *input, limit, end);
      const char *stop = match != NULL ? match->next : limit;
      gsize n_plain = MIN (stop - *input, output_end - *output);

      memcpy (*output, *input, n_plain);
      *input += n_plain;
      *output += n_plain;
      if (*input < stop || match == NULL)
        return *input == stop;
      if (match->to_length > (gsize) (output_end - *output))
        return FALSE;

      memcpy (*output, match->to, match->to_length);
      *input += match->from_length;
      *output += match->to_length;
      if (*input > limit)
        limit = find_limit (self, *input, end);
    }
}

static GConverterResult
cred_replacer_convert (GConverter *converter,
                       const void *inbuf,
                       gsize inbuf_size,
                       void *outbuf,
                       gsize outbuf_size,
                       GConverterFlags flags,
                       gsize *bytes_read,
                       gsize *bytes_written,
                       GError **error)
{
  SrtCredReplacer *self = CRED_REPLACER (converter);
  gboolean at_end = (flags & G_CONVERTER_INPUT_AT_END) != 0;
  /* What cannot fit would be searched again by each call. */
  gsize window = MIN (inbuf_size, outbuf_size + self->longest_from);
  const char *input = inbuf;
  char *output = outbuf;
  gboolean had_room =
      window == 0 || run_pass (self, &input, input + window, at_end && window == inbuf_size,
                               &output, output + outbuf_size);

  *bytes_read = input - (const char *) inbuf;
  *bytes_written = output - (char *) outbuf;

  if (*bytes_read == inbuf_size && at_end)
    return G_CONVERTER_FINISHED;
  if (*bytes_read == inbuf_size && (flags & G_CONVERTER_FLUSH))
    return G_CONVERTER_FLUSHED;
  if (*bytes_read > 0)
    return G_CONVERTER_CONVERTED;

  g_set_error_literal (error, G_IO_ERROR, had_room ? G_IO_ERROR_PARTIAL_INPUT : G_IO_ERROR_NO_SPACE,
                       had_room ? "more input is needed" : "more room is needed");
  return G_CONVERTER_ERROR;
}

static void
cred_replacer_reset (GConverter *converter)
{
}

static void
cred_replacer_iface_init (GConverterIface *iface)
{
  iface->convert = cred_replacer_convert;
  iface->reset = cred_replacer_reset;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtCredReplacer,
                               cred_replacer,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_CONVERTER, cred_replacer_iface_init))

static void
pair_clear (gpointer data)
{
  Pair *pair = data;

  g_bytes_unref (pair->from_owner);
  g_bytes_unref (pair->to_owner);
}

static void
cred_replacer_finalize (GObject *object)
{
  g_array_unref (CRED_REPLACER (object)->pairs);
  G_OBJECT_CLASS (cred_replacer_parent_class)->finalize (object);
}

static void
cred_replacer_class_init (SrtCredReplacerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cred_replacer_finalize;
}

static void
cred_replacer_init (SrtCredReplacer *self)
{
  self->pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  g_array_set_clear_func (self->pairs, pair_clear);
}

SrtCredReplacer *
cred_replacer_new (void)
{
  return g_object_new (CRED_TYPE_REPLACER, NULL);
}

/* Neither may be empty. */
void
cred_replacer_add (SrtCredReplacer *self, GBytes *from, GBytes *to, CredHold hold)
{
  Pair pair = { g_bytes_ref (from), g_bytes_ref (to), .hold = hold };

  pair.from = g_bytes_get_data (from, &pair.from_length);
  pair.to = g_bytes_get_data (to, &pair.to_length);
  g_assert (pair.from_length > 0 && pair.to_length > 0);

  g_array_append_val (self->pairs, pair);
  self->longest_from = MAX (self->longest_from, pair.from_length);
  self->longest_to = MAX (self->longest_to, pair.to_length);
  self->changes_length |= pair.from_length != pair.to_length;
}

gboolean
cred_replacer_is_empty (SrtCredReplacer *self)
{
  return self->pairs->len == 0;
}

gboolean
cred_replacer_keeps_length (SrtCredReplacer *self)
{
  return !self->changes_length;
}

/* Converts a whole text. Returns NULL if nothing in it matches. */
GString *
cred_replacer_apply (SrtCredReplacer *self, const char *text, gsize length)
{
  const char *end = text + length;
  gboolean matches = FALSE;
  GString *result;

  for (guint i = 0; i < self->pairs->len && !matches; i++)
    matches = search (&g_array_index (self->pairs, Pair, i), text, end) < end;
  if (!matches)
    return NULL;

  result = g_string_new (NULL);
  while (text < end)
    {
      gsize used = result->len;
      char *output;

      g_string_set_size (result, used + length + self->longest_to);
      output = result->str + used;
      run_pass (self, &text, end, TRUE, &output, result->str + result->len);
      g_string_truncate (result, output - result->str);
    }

  return result;
}
