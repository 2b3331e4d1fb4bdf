/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads JSON with comments and trailing commas, and remembers where each value was.
 *
 * json-glib's own parser guesses where this one refuses: at repeated keys, unknown escapes, NUL
 * and a second document. In a list of denies, a wrong guess is a rule that does nothing. */

#include "srt-json-reader.h"

#include "srt-message.h"

#include <errno.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct
{
  SrtPosition value;
  SrtPosition key;
} Place;

struct _SrtJson
{
  JsonNode *root;
  GHashTable *places; /* JsonNode to Place */
};

typedef struct
{
  const char *name;
  const char *next; /* in valid UTF-8 that ends with a NUL */
  SrtPosition position;
  const char *key; /* of the innermost member, for messages */
  guint depth;
  GHashTable *places;
  GError **error;
} Reader;

static JsonNode *read_value (Reader *reader);

static gboolean
fail_at (Reader *reader, SrtPosition position, const char *problem)
{
  g_autofree char *place = srt_message_place (reader->name, position.line, position.column);
  g_autofree char *key = NULL;

  if (reader->key == NULL)
    return srt_settings_fail (reader->error, "%s: %s", place, problem);

  key = srt_message_excerpt (reader->key);
  return srt_settings_fail (reader->error, "%s: in %s: %s", place, key, problem);
}

static gboolean
fail (Reader *reader, const char *problem)
{
  return fail_at (reader, reader->position, problem);
}

static gboolean
fail_expecting (Reader *reader, const char *expected)
{
  gunichar c = g_utf8_get_char (reader->next);
  g_autofree char *problem = NULL;
  const char *hint = "";

  if (c == '\0')
    hint = ", but the text ends here";
  else if (c == '\'' || (c >= 0x2018 && c <= 0x201f))
    hint = "; use straight double quotes";
  else if (c == '#')
    hint = "; a comment starts with //";
  else if (g_unichar_isspace (c) || !g_unichar_isprint (c))
    hint = "; delete the invisible character here";

  problem = g_strconcat ("expected ", expected, hint, NULL);
  return fail (reader, problem);
}

static void
advance (Reader *reader, gsize n_bytes)
{
  for (; n_bytes > 0; n_bytes--)
    {
      char c = *reader->next++;

      if (c == '\n' || (c == '\r' && *reader->next != '\n'))
        reader->position = (SrtPosition){ reader->position.line + 1, 1 };
      else if ((c & 0xc0) != 0x80)
        reader->position.column++;
    }
}

static gboolean
take (Reader *reader, const char *token)
{
  gsize length = strlen (token);

  if (strncmp (reader->next, token, length) != 0)
    return FALSE;

  advance (reader, length);
  return TRUE;
}

static gboolean
skip_blanks (Reader *reader)
{
  for (;;)
    {
      SrtPosition start;

      advance (reader, strspn (reader->next, " \t\r\n"));
      start = reader->position;

      if (take (reader, "//"))
        {
          advance (reader, strcspn (reader->next, "\r\n"));
          continue;
        }
      if (!take (reader, "/*"))
        return TRUE;

      while (!take (reader, "*/"))
        {
          if (*reader->next == '\0')
            return fail_at (reader, start, "this comment never ends; close it with */");
          advance (reader, 1);
        }
    }
}

static gboolean
take_code_unit (Reader *reader, gunichar *unit)
{
  *unit = 0;
  if (!take (reader, "\\u"))
    return FALSE;

  for (guint i = 0; i < 4; i++)
    {
      if (!g_ascii_isxdigit (*reader->next))
        return FALSE;
      *unit = *unit << 4 | (gunichar) g_ascii_xdigit_value (*reader->next);
      advance (reader, 1);
    }

  return TRUE;
}

static gboolean
read_escape (Reader *reader, GString *text)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr (letters, reader->next[1], sizeof letters - 1);
  SrtPosition start = reader->position;
  gunichar c, low;

  if (letter != NULL)
    {
      g_string_append_c (text, meanings[letter - letters]);
      advance (reader, 2);
      return TRUE;
    }

  if (!take_code_unit (reader, &c))
    return fail_at (reader, start, "unknown escape; write a backslash as \\\\, or use / in a path");
  if (c == 0)
    return fail_at (reader, start, "a string cannot hold \\u0000; remove it");
  if ((c & 0xfc00) == 0xd800 && take_code_unit (reader, &low) && (low & 0xfc00) == 0xdc00)
    c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
  if (!g_unichar_validate (c))
    return fail_at (reader, start, "half of a surrogate pair; write the character itself");

  g_string_append_unichar (text, c);
  return TRUE;
}

static gboolean
read_string (Reader *reader, GString *text)
{
  SrtPosition start = reader->position;

  advance (reader, 1);
  while (!take (reader, "\""))
    {
      char c = *reader->next;

      if (c == '\0' || c == '\n' || c == '\r')
        return fail_at (reader, start, "this string does not end on its line; close it with \"");
      if ((guchar) c < ' ')
        return fail (reader, "a tab or control character in a string; remove it or escape it");

      if (c != '\\')
        {
          g_string_append_c (text, c);
          advance (reader, 1);
        }
      else if (!read_escape (reader, text))
        {
          return FALSE;
        }
    }

  return TRUE;
}

static gboolean
take_digits (Reader *reader)
{
  gsize length = strspn (reader->next, "0123456789");

  advance (reader, length);
  return length > 0;
}

static gboolean
read_number (Reader *reader, JsonNode *node)
{
  SrtPosition start = reader->position;
  const char *text = reader->next;
  const char *end_of_integer;
  gboolean valid;

  take (reader, "-");
  valid = take (reader, "0") ? !take_digits (reader) : take_digits (reader);
  end_of_integer = reader->next;
  if (take (reader, "."))
    valid &= take_digits (reader);
  if (take (reader, "e") || take (reader, "E"))
    {
      if (!take (reader, "+"))
        take (reader, "-");
      valid &= take_digits (reader);
    }
  if (!valid)
    return fail_at (reader, start, "not a number; write plain digits, or put text in quotes");

  errno = 0;
  if (reader->next == end_of_integer)
    {
      gint64 value = g_ascii_strtoll (text, NULL, 10);

      valid = errno == 0;
      json_node_init_int (node, value);
    }
  else
    {
      double value = g_ascii_strtod (text, NULL);

      valid = errno == 0;
      json_node_init_double (node, value);
    }

  return valid || fail_at (reader, start, "this number is out of range");
}

static gboolean
read_element (Reader *reader, JsonNode *array)
{
  JsonNode *element = read_value (reader);

  if (element != NULL)
    json_array_add_element (json_node_get_array (array), element);

  return element != NULL;
}

static gboolean
fail_repeated (Reader *reader, SrtPosition position, const char *key, JsonNode *first)
{
  const Place *place = g_hash_table_lookup (reader->places, first);
  g_autofree char *shown = srt_message_excerpt (key);
  g_autofree char *problem =
      g_strdup_printf ("repeated key %s; merge it with the one on line %u", shown, place->key.line);

  return fail_at (reader, position, problem);
}

static gboolean
read_member (Reader *reader, JsonNode *node)
{
  JsonObject *object = json_node_get_object (node);
  g_autoptr (GString) key = g_string_new (NULL);
  const char *outer_key = reader->key;
  SrtPosition start = reader->position;
  JsonNode *value;
  Place *place;

  if (*reader->next != '"')
    return fail_expecting (reader, "a key in double quotes, or }");
  if (!read_string (reader, key) || !skip_blanks (reader))
    return FALSE;
  value = json_object_get_member (object, key->str);
  if (value != NULL)
    return fail_repeated (reader, start, key->str, value);

  reader->key = key->str;
  if (take (reader, ":"))
    value = read_value (reader);
  else
    fail_expecting (reader, "a colon after the key");
  reader->key = outer_key;
  if (value == NULL)
    return FALSE;

  place = g_hash_table_lookup (reader->places, value);
  place->key = start;
  json_object_set_member (object, key->str, value);
  return TRUE;
}

static gboolean
read_container (Reader *reader, JsonNode *node)
{
  gboolean is_list = JSON_NODE_HOLDS_ARRAY (node);
  const char *closer = is_list ? "]" : "}";
  gboolean separated = TRUE;

  if (++reader->depth > SRT_JSON_MAX_DEPTH)
    return fail (reader, "nested more than " G_STRINGIFY (SRT_JSON_MAX_DEPTH) " levels deep");

  advance (reader, 1);
  for (guint n_entries = 0; skip_blanks (reader); n_entries++)
    {
      if (take (reader, closer))
        {
          reader->depth--;
          return TRUE;
        }
      if (!separated)
        return fail_expecting (reader, is_list ? "a comma or ]" : "a comma or }");
      if (n_entries == SRT_JSON_MAX_ENTRIES)
        return fail (reader, "more than 100,000 entries; use wildcards to shorten the list");
      if (!(is_list ? read_element : read_member) (reader, node) || !skip_blanks (reader))
        return FALSE;
      separated = take (reader, ",");
    }

  return FALSE;
}

static gboolean
fill_node (Reader *reader, JsonNode *node)
{
  char c = *reader->next;

  if (c == '{')
    {
      g_autoptr (JsonObject) object = json_object_new ();

      return read_container (reader, json_node_init_object (node, object));
    }
  if (c == '[')
    {
      g_autoptr (JsonArray) array = json_array_new ();

      return read_container (reader, json_node_init_array (node, array));
    }
  if (c == '"')
    {
      g_autoptr (GString) text = g_string_new (NULL);

      if (!read_string (reader, text))
        return FALSE;
      json_node_init_string (node, text->str);
      return TRUE;
    }
  if (c == '-' || g_ascii_isdigit (c))
    return read_number (reader, node);

  if (take (reader, "true") || take (reader, "false"))
    json_node_init_boolean (node, c == 't');
  else if (!take (reader, "null"))
    return fail_expecting (reader,
                           "a value (text in double quotes, a number, true, false, [ or {)");

  return TRUE;
}

static JsonNode *
read_value (Reader *reader)
{
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_NULL);
  Place *place;

  if (!skip_blanks (reader))
    return NULL;
  if (g_hash_table_size (reader->places) == SRT_JSON_MAX_VALUES)
    {
      fail (reader, "more than 500,000 values in all; use wildcards to shorten the lists");
      return NULL;
    }

  place = g_new (Place, 1);
  place->value = place->key = reader->position;
  g_hash_table_insert (reader->places, node, place);

  return fill_node (reader, node) ? g_steal_pointer (&node) : NULL;
}

static gunichar
get_code_unit (const guint8 *bytes, gboolean big_endian)
{
  return big_endian ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

/* What is not valid UTF-16 becomes what is not valid UTF-8, so that one check finds both. */
static GString *
decode_utf16 (const guint8 *bytes, gsize size, gboolean big_endian)
{
  GString *text = g_string_sized_new (size / 2);

  for (gsize i = 0; i + 1 < size; i += 2)
    {
      gunichar c = get_code_unit (bytes + i, big_endian);
      gunichar low = i + 3 < size ? get_code_unit (bytes + i + 2, big_endian) : 0;

      if ((c & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00)
        {
          c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
          i += 2;
        }
      g_string_append_unichar (text, c);
    }

  return size % 2 == 0 ? text : g_string_append_c (text, '\xff');
}

/* A document starts with a byte order mark or with ASCII, so two bytes tell the encoding. */
static GString *
decode (GBytes *data)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (data, &size);
  gunichar first = size >= 2 ? get_code_unit (bytes, TRUE) : G_MAXUINT16;

  if (first == 0xfeff || (first & 0xff00) == 0)
    return decode_utf16 (bytes, size, TRUE);
  if (first == 0xfffe || (first & 0x00ff) == 0)
    return decode_utf16 (bytes, size, FALSE);

  return g_string_new_len ((const char *) bytes, (gssize) size);
}

static gboolean
start_reading (Reader *reader, const GString *text)
{
  const char *end;

  reader->next = text->str;
  if (g_str_has_prefix (text->str, BYTE_ORDER_MARK))
    reader->next += strlen (BYTE_ORDER_MARK);

  if (!g_utf8_validate_len (text->str, text->len, &end))
    {
      advance (reader, (gsize) (end - reader->next));
      return fail (reader, *end == '\0' ? "a NUL byte; save the file as UTF-8 text"
                                        : "not valid UTF-8 or UTF-16; save the file as UTF-8");
    }
  if (!skip_blanks (reader))
    return FALSE;

  return *reader->next != '\0' ||
         fail (reader, "the settings are empty; write {} for the defaults");
}

/* @name is for messages. */
SrtJson *
srt_json_parse (GBytes *data, const char *name, GError **error)
{
  g_autoptr (SrtJson) self = g_new0 (SrtJson, 1);
  g_autoptr (GString) text = NULL;
  Reader reader = { .name = name, .position = { 1, 1 }, .error = error };

  reader.places = self->places = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  if (g_bytes_get_size (data) > SRT_JSON_MAX_SIZE)
    {
      fail (&reader, "larger than 8 MiB; check that this is a settings file");
      return NULL;
    }

  text = decode (data);
  if (!start_reading (&reader, text))
    return NULL;
  self->root = read_value (&reader);
  if (self->root == NULL || !skip_blanks (&reader))
    return NULL;
  if (*reader.next != '\0')
    {
      fail (&reader, "text after the end of the settings; keep everything inside one { }");
      return NULL;
    }

  return g_steal_pointer (&self);
}

void
srt_json_free (SrtJson *self)
{
  g_clear_pointer (&self->root, json_node_unref);
  g_hash_table_unref (self->places);
  g_free (self);
}

JsonNode *
srt_json_get_root (SrtJson *self)
{
  return self->root;
}

SrtPosition
srt_json_locate (SrtJson *self, JsonNode *node)
{
  return ((const Place *) g_hash_table_lookup (self->places, node))->value;
}

/* Where the key of @node is; for a node that has none, where the node is. */
SrtPosition
srt_json_locate_key (SrtJson *self, JsonNode *node)
{
  return ((const Place *) g_hash_table_lookup (self->places, node))->key;
}
