/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds keys in the table, by their name or by something like it. A NULL parent is the top level.
 */

#include "srt-keys.h"

#define MAX_NAME_LENGTH 40
/* Shorter names, such as "path" and "http", are too common to be taken for a misplaced key. */
#define MIN_TELLING_LENGTH 7

const SrtKey *
srt_key_find (const char *name)
{
  for (gsize i = 0; i < srt_n_keys; i++)
    if (g_str_equal (srt_keys[i].name, name))
      return &srt_keys[i];

  return NULL;
}

const char *
srt_key_get_short_name (const SrtKey *key)
{
  const char *dot = strrchr (key->name, '.');

  return dot != NULL ? dot + 1 : key->name;
}

gboolean
srt_key_is_child (const SrtKey *key, const SrtKey *parent)
{
  const char *short_name = srt_key_get_short_name (key);

  if (parent == NULL)
    return short_name == key->name;

  return (gsize) (short_name - key->name) == strlen (parent->name) + 1 &&
         g_str_has_prefix (key->name, parent->name);
}

gboolean
srt_key_is_section (const SrtKey *key)
{
  return key->type == SRT_KEY_SECTION || key->type == SRT_KEY_SWITCH;
}

const SrtKey *
srt_key_find_child (const SrtKey *parent, const char *name)
{
  for (const SrtKey *key = srt_keys; key < srt_keys + srt_n_keys; key++)
    if (g_str_equal (srt_key_get_short_name (key), name) && srt_key_is_child (key, parent))
      return key;

  return NULL;
}

/* Drops what people vary without meaning to: case, separators, and the form of the verb. */
static void
simplify (const char *name, char simple[MAX_NAME_LENGTH + 1])
{
  static const char *const verbs[][2] = {
    { "allowed", "allow" }, { "denied", "deny" },     { "blocked", "deny" },
    { "block", "deny" },    { "disallowed", "deny" }, { "disallow", "deny" },
  };
  gsize length = 0;

  for (gsize i = 0; length == 0 && i < G_N_ELEMENTS (verbs); i++)
    if (g_ascii_strncasecmp (name, verbs[i][0], strlen (verbs[i][0])) == 0)
      {
        name += strlen (verbs[i][0]);
        length = g_strlcpy (simple, verbs[i][1], MAX_NAME_LENGTH);
      }

  for (; *name != '\0' && length < MAX_NAME_LENGTH; name++)
    if (g_ascii_isalnum (*name))
      simple[length++] = g_ascii_tolower (*name);
  simple[length] = '\0';
}

/* Whether @edits insertions, deletions, replacements or swaps turn @a into @b. */
static gboolean
is_within (const char *a, const char *b, guint edits)
{
  for (; *a != '\0' && *a == *b; a++)
    b++;

  if (*a == '\0' || *b == '\0')
    return strlen (a) + strlen (b) <= edits;
  if (edits-- == 0)
    return FALSE;

  return is_within (a + 1, b + 1, edits) || is_within (a + 1, b, edits) ||
         is_within (a, b + 1, edits) ||
         (a[0] == b[1] && a[1] == b[0] && is_within (a + 2, b + 2, edits));
}

/* Returns the key that the unknown @name in @parent was probably meant to be, or NULL. */
const SrtKey *
srt_key_guess (const SrtKey *parent, const char *name)
{
  const char *dot = strrchr (name, '.');
  char written[MAX_NAME_LENGTH + 1] = "";
  const SrtKey *best = NULL;
  guint best_cost = G_MAXUINT;

  if (srt_key_find (name) != NULL)
    return srt_key_find (name);

  simplify (dot != NULL ? dot + 1 : name, written);
  for (const SrtKey *key = srt_keys; key < srt_keys + srt_n_keys; key++)
    {
      gboolean elsewhere = !srt_key_is_child (key, parent);
      char known[MAX_NAME_LENGTH + 1] = "";
      guint max_edits;

      simplify (srt_key_get_short_name (key), known);
      if (elsewhere && strlen (known) < MIN_TELLING_LENGTH)
        continue;

      max_edits = MIN (2, strlen (known) / 4);
      for (guint edits = 0; edits <= max_edits && 2 * edits + elsewhere < best_cost; edits++)
        if (is_within (written, known, edits))
          {
            best = key;
            best_cost = 2 * edits + elsewhere;
          }
    }

  return best;
}
