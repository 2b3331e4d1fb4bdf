/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* In the documents that these functions take, ' stands for ". Relative paths start from /p. */

#include "support.h"

#include "srt-error.h"

static SrtPolicy *
try_load (const char *json, GError **error)
{
  g_autofree char *text = g_strdelimit (g_strdup (json), "'", '"');

  return srt_policy_new_from_json (text, "/p", error);
}

SrtPolicy *
load (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *json = NULL;
  SrtPolicy *policy;
  va_list args;

  va_start (args, format);
  json = g_strdup_vprintf (format, args);
  va_end (args);

  policy = try_load (json, &error);
  g_assert_no_error (error);
  return policy;
}

void
assert_matches (const char *text, const char *pattern)
{
  if (!g_pattern_match_simple (pattern, text))
    g_assert_cmpstr (text, ==, pattern);
}

void
assert_refused (const char *json, const char *pattern)
{
  g_autoptr (GError) error = NULL;

  g_test_message ("expecting %s", pattern);
  g_assert_null (try_load (json, &error));
  g_assert_error (error, SRT_ERROR, SRT_ERROR_SETTINGS);
  assert_matches (error->message, pattern);
}

void
assert_value (SrtPolicy *policy, const char *key, const char *expected)
{
  g_autoptr (GVariant) value = srt_policy_lookup (policy, key);
  g_autofree char *text = value != NULL ? g_variant_print (value, FALSE) : NULL;

  g_assert_cmpstr (text, ==, expected);
}

char *
join_warnings (SrtPolicy *policy)
{
  return g_strjoinv ("\n", (char **) srt_policy_get_warnings (policy));
}
