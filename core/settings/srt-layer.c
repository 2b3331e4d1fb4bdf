/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decides what becomes of each key of a layer: taken, ignored with a warning, or refused. */

#include "srt-layer.h"

#include "srt-message.h"

#define MAX_WARNINGS 50

static char *
describe (SrtLayer *self, JsonNode *node, const char *text)
{
  SrtPosition position =
      self->json != NULL ? srt_json_locate_key (self->json, node) : (SrtPosition){ 0, 0 };
  g_autofree char *place = srt_message_place (self->name, position.line, position.column);

  return g_strdup_printf ("%s: %s", place, text);
}

gboolean
srt_layer_fail (SrtLayer *self, JsonNode *node, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  message = describe (self, node, text);
  return srt_settings_fail (self->error, "%s", message);
}

void
srt_layer_warn (SrtLayer *self, JsonNode *node, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  if (self->n_warnings > MAX_WARNINGS)
    return;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  g_ptr_array_add (
      self->settings->warnings,
      describe (self, node,
                self->n_warnings++ < MAX_WARNINGS ? text : "further warnings are left out"));
}

static gboolean
is_annotation (const char *name)
{
  return name[0] == '_' || g_str_equal (name, "$schema");
}

/* Finds rules under an unknown key, as in {"sandbox": {"filesystem": ...}}. */
static const SrtKey *
find_buried_key (JsonNode *node)
{
  const SrtKey *found = NULL;
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return NULL;

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (found == NULL && json_object_iter_next_ordered (&iter, &name, &member))
    {
      const SrtKey *key = is_annotation (name) ? NULL : srt_key_guess (NULL, name);

      if (key != NULL && key->effect == SRT_KEY_RESTRICTS &&
          (srt_key_is_section (key) || key->shape == SRT_KEY_LIST))
        found = key;
      else if (!is_annotation (name))
        found = find_buried_key (member);
    }

  return found;
}

static char *
describe_home (const SrtKey *key)
{
  int length = (int) (srt_key_get_short_name (key) - key->name) - 1;

  return length > 0 ? g_strdup_printf ("in \"%.*s\"", length, key->name)
                    : g_strdup ("at the top level");
}

static gboolean
report_unknown (SrtLayer *self, const SrtKey *parent, const char *name, JsonNode *node)
{
  const SrtKey *guess = srt_key_guess (parent, name);
  const SrtKey *meant = guess != NULL ? guess : find_buried_key (node);
  g_autofree char *shown = srt_message_excerpt (name);
  g_autofree char *unknown = parent != NULL
                                 ? g_strdup_printf ("unknown key %s in \"%s\"", shown, parent->name)
                                 : g_strdup_printf ("unknown key %s", shown);
  g_autofree char *home = NULL;

  if (meant == NULL)
    {
      srt_layer_warn (self, node, "%s is ignored", unknown);
      return TRUE;
    }

  home = describe_home (meant);
  if (guess == NULL)
    return srt_layer_fail (self, node, "%s holds \"%s\", which belongs %s", unknown,
                           srt_key_get_short_name (meant), home);
  if (srt_key_is_child (guess, parent))
    return srt_layer_fail (self, node, "%s; did you mean \"%s\"?", unknown,
                           srt_key_get_short_name (guess));

  return srt_layer_fail (self, node, "%s; did you mean \"%s\" %s?", unknown,
                         srt_key_get_short_name (guess), home);
}

/* As in "tlsTerminate": {} and "mitmProxy": {}, which ask for the feature with its defaults. */
static gboolean
is_on_when_empty (const SrtKey *key)
{
  return key->type == SRT_KEY_SWITCH || key->status == SRT_KEY_REFUSED;
}

/* Whether @node asks for nothing, so that nothing is lost if its key is not acted on. */
static gboolean
is_no_op (const SrtKey *key, JsonNode *node)
{
  if (JSON_NODE_HOLDS_ARRAY (node))
    return json_array_get_length (json_node_get_array (node)) == 0;
  if (JSON_NODE_HOLDS_OBJECT (node))
    return !is_on_when_empty (key) && json_object_get_size (json_node_get_object (node)) == 0;
  if (json_node_get_value_type (node) == G_TYPE_BOOLEAN)
    return !json_node_get_boolean (node);

  return json_node_get_value_type (node) == G_TYPE_STRING &&
         g_strcmp0 (json_node_get_string (node), key->fallback) == 0;
}

static void
warn_untrusted (SrtLayer *self, const SrtKey *key, JsonNode *node)
{
  if (is_no_op (key, node) && g_strcmp0 (key->fallback, "true") != 0)
    return;

  srt_layer_warn (
      self, node, "%s is ignored: %s", key->name,
      key->trust == SRT_TRUST_USER
          ? "only your own settings can set it, never a project's"
          : "a project can only add denies, unless trustedProjects in your own settings covers it");
}

/* Sets *@key to NULL if it is not to be read. */
static gboolean
admit (SrtLayer *self, JsonNode *node, const SrtKey **key)
{
  const SrtKey *found = g_steal_pointer (key);

  if (found->status == SRT_KEY_UNUSED)
    return TRUE;
  if (self->trust < found->trust)
    {
      warn_untrusted (self, found, node);
      return TRUE;
    }
  if (found->status == SRT_KEY_REFUSED)
    return is_no_op (found, node) ||
           srt_layer_fail (self, node,
                           "%s is not supported, and ignoring it would drop a rule; remove it",
                           found->name);

  *key = found;
  return TRUE;
}

/* Finds the key of the member @name, whose value is @node. Sets *@key to NULL if the member is
 * to be skipped. */
gboolean
srt_layer_find_key (SrtLayer *self,
                    const SrtKey *parent,
                    const char *name,
                    JsonNode *node,
                    const SrtKey **key)
{
  *key = srt_key_find_child (parent, name);
  if (*key != NULL)
    return admit (self, node, key);

  return is_annotation (name) || report_unknown (self, parent, name, node);
}

static gboolean
add_values (SrtLayer *self, const SrtKey *key, JsonNode *node)
{
  g_autoptr (GPtrArray) items = srt_layer_read_items (self, key, node);

  for (guint i = 0; items != NULL && i < items->len; i++)
    srt_settings_add_value (self->settings, key, items->pdata[i]);

  return items != NULL;
}

static gboolean
add_section (SrtLayer *self, const SrtKey *section, JsonNode *node)
{
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  if (section != NULL && section->type == SRT_KEY_SWITCH)
    {
      gboolean is_boolean = json_node_get_value_type (node) == G_TYPE_BOOLEAN;

      srt_settings_add_value (self->settings, section,
                              g_variant_new_boolean (!is_boolean || json_node_get_boolean (node)));
      if (is_boolean)
        return TRUE;
    }
  if (!JSON_NODE_HOLDS_OBJECT (node))
    return srt_layer_fail (self, node, "%s must be an object, in { }",
                           section != NULL ? section->name : "the settings");

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (json_object_iter_next_ordered (&iter, &name, &member))
    {
      const SrtKey *key;

      if (!srt_layer_find_key (self, section, name, member, &key))
        return FALSE;
      if (key != NULL && !(srt_key_is_section (key) ? add_section : add_values) (self, key, member))
        return FALSE;
    }

  return TRUE;
}

/* After a failure, @self holds a part of the layer and must not be used. */
gboolean
srt_settings_add_layer (SrtSettings *self,
                        GBytes *data,
                        const char *name,
                        SrtTrust trust,
                        GError **error)
{
  g_autoptr (SrtJson) json = srt_json_parse (data, name, error);
  SrtLayer layer = { .settings = self,
                     .json = json,
                     .name = g_string_chunk_insert_const (self->strings, name),
                     .trust = trust,
                     .error = error };

  return json != NULL && add_section (&layer, NULL, srt_json_get_root (json));
}

gboolean
srt_settings_add_entry (SrtSettings *self,
                        const char *key,
                        const char *entry,
                        const char *origin,
                        GError **error)
{
  SrtLayer layer = { .settings = self,
                     .name = g_string_chunk_insert_const (self->strings, origin),
                     .trust = SRT_TRUST_USER,
                     .error = error };
  g_autoptr (JsonArray) entries = json_array_new ();
  g_autoptr (JsonNode) node = json_node_init_array (json_node_alloc (), entries);
  const SrtKey *list = srt_key_find (key);
  gint64 number;

  if (list == NULL || list->shape != SRT_KEY_LIST)
    {
      g_autofree char *shown = srt_message_excerpt (key);

      return srt_layer_fail (&layer, node, "%s is not a list of the settings", shown);
    }

  if (list->type == SRT_KEY_INTEGER &&
      g_ascii_string_to_signed (entry, 10, G_MININT64, G_MAXINT64, &number, NULL))
    json_array_add_int_element (entries, number);
  else
    json_array_add_element (entries, json_node_init_string (json_node_alloc (), entry));

  return admit (&layer, node, &list) && (list == NULL || add_values (&layer, list, node));
}
