/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "replacer.h"
#include "text.h"

#include <string.h>

#define MAX_PAIRS 4

static void
add (SrtCredReplacer *replacer, const char *from, const char *to, CredHold hold)
{
  g_autoptr (GBytes) from_bytes = g_bytes_new (from, strlen (from));
  g_autoptr (GBytes) to_bytes = g_bytes_new (to, strlen (to));

  cred_replacer_add (replacer, from_bytes, to_bytes, hold);
}

/* Converts as much of @held as can be, @room bytes at a time. */
static void
drain (SrtCredReplacer *replacer, GString *held, GString *output, gsize room, gboolean at_end)
{
  GConverterResult result = G_CONVERTER_CONVERTED;

  while (result != G_CONVERTER_FINISHED)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *input = g_memdup2 (held->str, held->len);
      g_autofree char *buffer = g_malloc (room);
      gsize n_read, n_written;

      result =
          g_converter_convert (G_CONVERTER (replacer), input, held->len, buffer, room,
                               at_end ? G_CONVERTER_INPUT_AT_END : 0, &n_read, &n_written, &error);
      if (!at_end && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
        return;
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
        {
          room++;
          continue;
        }

      g_assert_no_error (error);
      g_string_erase (held, 0, (gssize) n_read);
      g_string_append_len (output, buffer, (gssize) n_written);
    }
}

static char *
make_text (GRand *rand, int min, int max)
{
  char *text = g_strnfill (g_rand_int_range (rand, min, max + 1), '.');

  for (char *c = text; *c != '\0'; c++)
    *c = "aab \xff"[g_rand_int_range (rand, 0, 5)];
  return text;
}

static char *
replace_naively (const char *text, GStrv from, GStrv to)
{
  GString *result = g_string_new (NULL);

  while (*text != '\0')
    {
      int best = -1;

      for (int i = 0; from[i] != NULL; i++)
        if (g_str_has_prefix (text, from[i]) &&
            (best < 0 || strlen (from[i]) > strlen (from[best])))
          best = i;
      g_string_append_len (result, best < 0 ? text : to[best], best < 0 ? 1 : -1);
      text += best < 0 ? 1 : strlen (from[best]);
    }

  return g_string_free (result, FALSE);
}

static gboolean
is_proper_prefix (const char *text, GStrv from)
{
  for (; *from != NULL; from++)
    if (g_str_has_prefix (*from, text) && !g_str_equal (*from, text))
      return TRUE;
  return FALSE;
}

static void
check_seed (guint32 seed, CredHold hold)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (SrtCredReplacer) replacer = cred_replacer_new ();
  g_auto (GStrv) from = g_new0 (char *, MAX_PAIRS + 1);
  g_auto (GStrv) to = g_new0 (char *, MAX_PAIRS + 1);
  g_autofree char *text = make_text (rand, 0, 120);
  g_autoptr (GString) held = g_string_new (NULL);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GString) whole = NULL;
  g_autofree char *expected = NULL;

  for (int i = 0, n = g_rand_int_range (rand, 1, MAX_PAIRS + 1); i < n; i++)
    {
      from[i] = make_text (rand, 1, 6);
      to[i] = make_text (rand, 1, 9);
      add (replacer, from[i], to[i], hold);
    }

  for (const char *rest = text; *rest != '\0';)
    {
      gsize length = strnlen (rest, g_rand_int_range (rand, 1, 20));

      g_string_append_len (held, rest, (gssize) length);
      rest += length;
      drain (replacer, held, output, g_rand_int_range (rand, 1, 30), FALSE);
      g_assert_cmpuint (held->len, <, 6);
      g_assert_true (hold == CRED_HOLD_WORD || held->len == 0 ||
                     is_proper_prefix (held->str, from));
    }
  drain (replacer, held, output, 1, TRUE);

  expected = replace_naively (text, from, to);
  whole = cred_replacer_apply (replacer, text, strlen (text));
  if (!g_str_equal (output->str, expected) ||
      !g_str_equal (whole != NULL ? whole->str : text, expected))
    g_test_fail_printf ("seed %u gives another result", seed);
}

static void
test_agreement (void)
{
  for (guint32 seed = 0; seed < 10000 && !g_test_failed (); seed++)
    check_seed (seed, seed % 2 == 0 ? CRED_HOLD_PREFIX : CRED_HOLD_WORD);
}

static void
test_holding (void)
{
  static const struct
  {
    CredHold hold;
    const char *piece;
    const char *held;
  } cases[] = {
    { CRED_HOLD_PREFIX, "data: x", "" },
    { CRED_HOLD_PREFIX, "data: sec", "sec" },
    { CRED_HOLD_WORD, "data: sec\n\n", "" },
    /* A right guess and a wrong one look alike. */
    { CRED_HOLD_WORD, "data: sec", "sec" },
    { CRED_HOLD_WORD, "data: sea", "sea" },
    { CRED_HOLD_WORD, "data: secret\nk", "secret\nk" },
    { CRED_HOLD_WORD, "data: secret\nx", "secret\nx" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SrtCredReplacer) replacer = cred_replacer_new ();
      g_autoptr (GString) held = g_string_new (cases[i].piece);
      g_autoptr (GString) output = g_string_new (NULL);

      add (replacer, "secret\nkey", "stand-in", cases[i].hold);
      drain (replacer, held, output, 100, FALSE);
      g_assert_cmpstr (held->str, ==, cases[i].held);
    }
}

static void
test_spellings (void)
{
  static const char *const expected[CRED_N_SPELLINGS] = {
    [CRED_SPELLING_RAW] = "a/ +\"<\n\x1b",
    [CRED_SPELLING_URL] = "a%2F%20%2B%22%3C%0A%1B",
    [CRED_SPELLING_URL_LOWER_CASE] = "a%2f%20%2b%22%3c%0a%1b",
    [CRED_SPELLING_URL_PATH] = "a/%20%2B%22%3C%0A%1B",
    [CRED_SPELLING_FORM] = "a%2F+%2B%22%3C%0A%1B",
    [CRED_SPELLING_JSON] = "a/ +\\\"<\\n\\u001b",
    [CRED_SPELLING_JSON_SLASH] = "a\\/ +\\\"<\\n\\u001b",
    [CRED_SPELLING_JSON_HTML] = "a/ +\\\"\\u003c\\n\\u001b",
    [CRED_SPELLING_JSON_STRICT] = "a/ \\u002B\\u0022\\u003C\\n\\u001B",
  };
  g_autoptr (GBytes) value = g_bytes_new (expected[0], strlen (expected[0]));

  for (CredSpelling i = 0; i < CRED_N_SPELLINGS; i++)
    {
      g_autoptr (CredText) text = cred_text_spell (value, i);

      g_assert_cmpstr (text->str, ==, expected[i]);
    }
}

static void
test_base64 (void)
{
  static const char whole[] = "user:the-password, and more";

  for (guint start = 0; start < 6; start++)
    for (gsize length = 8; length < 11; length++)
      {
        g_autoptr (GBytes) value = g_bytes_new (whole + start, length);
        g_autoptr (CredText) within = cred_text_within_base64 (value, start % 3);
        g_autoptr (CredText) encoded = cred_text_to_base64 (whole, strlen (whole));

        g_assert_nonnull (strstr (encoded->str, within->str));
        g_assert_cmpuint (within->len * 6, >=, length * 8 - 8);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/credentials/replacer/agrees-with-a-naive-replace", test_agreement);
  g_test_add_func ("/credentials/replacer/holds-back-little", test_holding);
  g_test_add_func ("/credentials/text/escapes", test_spellings);
  g_test_add_func ("/credentials/text/found-in-base64-at-any-offset", test_base64);
  return g_test_run ();
}
