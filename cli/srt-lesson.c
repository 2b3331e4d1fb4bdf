/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What "srt learn" makes of a run's denials: settings, and notes on what it will not add. */

#include "srt-lesson.h"
#include "srt-cli.h"
#include "srt-suggestion.h"
#include "srt-summary.h"

#define MAX_ENTRIES 200
#define MAX_EXAMPLES 8
#define MAX_NOTES 20

/* An entry to add, with the first few denials that call for it. */
typedef struct
{
  SrtSuggestion kind;
  const char *list; /* of the network section, or NULL for a file */
  GPtrArray *examples;
} Need;

struct _SrtLesson
{
  SrtPolicy *policy;
  GTree *needs; /* by host, request or absolute path, so a directory comes before what is in it */
  SrtSummary *notes;
  gboolean overflowed;
};

static void
need_free (gpointer data)
{
  g_ptr_array_unref (((Need *) data)->examples);
  g_free (data);
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

SrtLesson *
srt_lesson_new (SrtPolicy *policy)
{
  SrtLesson *self = g_new0 (SrtLesson, 1);

  self->policy = g_object_ref (policy);
  self->needs = g_tree_new_full (compare_entries, NULL, g_free, need_free);
  self->notes = srt_summary_new (policy, MAX_NOTES);
  return self;
}

static gboolean
have_same_target (gconstpointer a, gconstpointer b)
{
  return g_str_equal (srt_violation_get_target ((SrtViolation *) a),
                      srt_violation_get_target ((SrtViolation *) b));
}

static const char *
choose_network_list (SrtSuggestion kind, SrtViolation *violation)
{
  const char *key = NULL;

  if (kind != SRT_SUGGEST_REQUEST)
    return kind == SRT_SUGGEST_HOST ? "allowedDomains" : NULL;

  srt_decision_get_missing_entry (srt_violation_get_decision (violation), &key, NULL);
  return g_str_equal (key, "network.allowRead") ? "allowRead" : "allowWrite";
}

void
srt_lesson_add (SrtLesson *self, SrtViolation *violation)
{
  g_autofree char *entry = NULL;
  SrtSuggestion kind = srt_suggest (self->policy, violation, &entry);
  const char *list = choose_network_list (kind, violation);
  Need *need;

  if (list == NULL && kind != SRT_SUGGEST_PATH && kind != SRT_SUGGEST_NEW_PATH)
    {
      srt_summary_add (self->notes, violation);
      return;
    }

  need = g_tree_lookup (self->needs, entry);
  if (need == NULL && g_tree_nnodes (self->needs) == MAX_ENTRIES)
    {
      self->overflowed = TRUE;
      return;
    }
  if (need == NULL)
    {
      need = g_new (Need, 1);
      *need = (Need){ kind, list, g_ptr_array_new_with_free_func (g_object_unref) };
      g_tree_insert (self->needs, g_steal_pointer (&entry), need);
    }

  /* A write covers a read of the same path. */
  if (g_strcmp0 (list, "allowWrite") == 0)
    need->list = list;

  if (need->examples->len < MAX_EXAMPLES &&
      !g_ptr_array_find_with_equal_func (need->examples, violation, have_same_target, NULL))
    g_ptr_array_add (need->examples, g_object_ref (violation));
}

static JsonArray *
get_list (JsonNode *settings, const char *section_name, const char *name)
{
  JsonObject *root = json_node_get_object (settings);
  JsonObject *section;

  if (!json_object_has_member (root, section_name))
    json_object_set_object_member (root, section_name, json_object_new ());
  section = json_object_get_object_member (root, section_name);
  if (!json_object_has_member (section, name))
    json_object_set_array_member (section, name, json_array_new ());

  return json_object_get_array_member (section, name);
}

static void
add_with_parents (JsonArray *list, GHashTable *seen, const char *entry)
{
  for (char *path = g_strdup (entry); g_hash_table_add (seen, path);
       path = g_path_get_dirname (path))
    json_array_add_element (list, srt_path_to_literal (path));
}

/* Names are protected only below a write root, so naming ~/.bashrc itself would lift its
 * protection. This map, under which nothing ever runs, has a root at every level instead. */
static SrtFileMap *
map_protected_names (SrtLesson *self, const SrtOptions *options, GError **error)
{
  const char *own_files[] = { options->settings, options->violations };
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (JsonNode) settings = json_from_string ("{\"mandatoryDenySearchDepth\": 1}", NULL);
  JsonArray *roots = get_list (settings, "filesystem", "allowWrite");
  g_autoptr (SrtPolicy) policy = NULL;
  g_autofree char *json = NULL;

  json_object_set_boolean_member (
      json_object_get_object_member (json_node_get_object (settings), "filesystem"),
      "allowGitConfig", srt_policy_get_boolean (self->policy, "filesystem.allowGitConfig"));

  for (GTreeNode *node = g_tree_node_first (self->needs); node != NULL;
       node = g_tree_node_next (node))
    if (((Need *) g_tree_node_value (node))->list == NULL)
      add_with_parents (roots, seen, g_tree_node_key (node));

  for (gsize i = 0; i < G_N_ELEMENTS (own_files); i++)
    if (own_files[i] != NULL && g_utf8_validate (own_files[i], -1, NULL) &&
        g_file_test (own_files[i], G_FILE_TEST_IS_REGULAR))
      json_array_add_element (get_list (settings, "filesystem", "denyWrite"),
                              srt_path_to_literal (own_files[i]));

  json = json_to_string (settings, FALSE);
  policy = srt_policy_new_from_json (json, srt_policy_get_directory (self->policy), error);
  return policy != NULL ? srt_cli_map_files (options, policy, error) : NULL;
}

static gboolean
is_protected (SrtFileMap *map, const char *path)
{
  g_autoptr (SrtDecision) decision = srt_file_map_check (map, path, SRT_ACCESS_WRITE);

  return !srt_decision_is_allowed (decision);
}

/* Whether @entry is fit to add, and would allow something that was refused. */
static gboolean
is_of_use (const char *entry, const Need *need, SrtFileMap *map)
{
  gboolean entry_is_protected = is_protected (map, entry);
  gboolean helps = FALSE;

  for (guint i = 0; i < need->examples->len; i++)
    {
      const char *target = srt_violation_get_target (need->examples->pdata[i]);

      /* An absent ".git" is protected as a file, but may be made as a directory. */
      if (!entry_is_protected &&
          (g_str_has_suffix (target, "/.git") || !is_protected (map, target)))
        helps = TRUE;
      else if (!entry_is_protected || i == 0)
        srt_cli_say ("not added: %s is protected; write it outside the sandbox", target);
    }

  return helps;
}

static gboolean
is_inside (gconstpointer directory, gconstpointer path)
{
  return srt_path_is_within (path, directory);
}

static void
add_needs (SrtLesson *self, JsonNode *settings, SrtFileMap *map, gboolean quiet)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new ();

  for (GTreeNode *node = g_tree_node_first (self->needs); node != NULL;
       node = g_tree_node_next (node))
    {
      char *entry = g_tree_node_key (node);
      const Need *need = g_tree_node_value (node);
      gboolean is_network = need->list != NULL;
      const char *section = is_network ? "network" : "filesystem";
      const char *list = is_network ? need->list : "allowWrite";
      g_autofree char *shown = NULL;
      JsonNode *value;

      if (!is_network && (!is_of_use (entry, need, map) ||
                          g_ptr_array_find_with_equal_func (added, entry, is_inside, NULL)))
        continue;

      g_ptr_array_add (added, entry);
      value = is_network ? json_node_init_string (json_node_alloc (), entry)
                         : srt_path_to_entry (self->policy, entry);
      json_array_add_element (get_list (settings, section, list), value);

      shown = json_to_string (value, FALSE);
      if (need->kind == SRT_SUGGEST_NEW_PATH)
        srt_cli_say ("added %s to %s.%s; create that file or directory first, or it has no effect",
                     shown, section, list);
      else if (!quiet)
        srt_cli_say ("added %s to %s.%s", shown, section, list);
    }
}

gboolean
srt_lesson_print (SrtLesson *self, const SrtOptions *options, GError **error)
{
  g_autofree char *current = srt_policy_to_json (self->policy);
  g_autoptr (JsonNode) settings = json_from_string (current, error);
  g_autoptr (SrtFileMap) map = NULL;
  g_autofree char *json = NULL;

  if (settings == NULL || (map = map_protected_names (self, options, error)) == NULL)
    return FALSE;

  add_needs (self, settings, map, options->quiet);
  srt_summary_print (self->notes, "not added: ");
  if (self->overflowed)
    srt_cli_say (
        "stopped at %d entries; allow a directory or domain that covers them, and learn again",
        MAX_ENTRIES);

  json = json_to_string (settings, TRUE);
  return srt_cli_print (json, error);
}

void
srt_lesson_free (SrtLesson *self)
{
  g_object_unref (self->policy);
  g_tree_unref (self->needs);
  srt_summary_free (self->notes);
  g_free (self);
}
