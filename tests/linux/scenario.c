/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

/* Within the default mandatoryDenySearchDepth of the top. */
#define MAX_DEPTH 3

/* Few, so that they collide. "a-b" and "a b" sort between "a" and "a/b". */
static const char *const plain_names[] = { "a",   "b",     "c",     "ab",  "a-b",
                                           "a b", "a.key", "b.key", ".env" };
static const char *const odd_names[] = { "[ab]", "*",    "a?", "-r", "$HOME", "{a,b}",
                                         "a\\b", "a\nb", "\"", "é",  " ",     "..." };
static const char *const protected_names[] = { ".bashrc", ".vscode",  ".mcp.json",
                                               ".claude", "commands", ".git" };
static const char *const globs[] = { "*",     "?",        "a*",     "*.key", "[ab]",
                                     "[!a]*", ".*",       "*/a",    "*/*",   "?/*.key",
                                     "**/a",  "**/*.key", "**/b/*", "*/**/?" };
static const char *const list_keys[] = { "denyRead", "allowRead", "allowWrite", "denyWrite" };

#define PICK(self, table) (table)[below (self, G_N_ELEMENTS (table))]

static guint
below (Scenario *self, guint limit)
{
  return g_rand_int_range (self->rand, 0, (gint32) limit);
}

static gboolean
one_in (Scenario *self, guint n)
{
  return below (self, n) == 0;
}

static const char *
pick_path (Scenario *self, GPtrArray *paths)
{
  return paths->pdata[below (self, paths->len)];
}

static const char *
pick_name (Scenario *self)
{
  if (one_in (self, 6))
    return PICK (self, odd_names);
  return one_in (self, 5) ? PICK (self, protected_names) : PICK (self, plain_names);
}

static char *
keep (Scenario *self, char *text)
{
  char *kept = g_string_chunk_insert_const (self->strings, text);

  g_free (text);
  return kept;
}

static char *
join (Scenario *self, const char *directory, const char *name)
{
  return keep (self, g_strconcat (directory, "/", name, NULL));
}

/* Where @path lies in the tree: "" for the top, or else with a leading slash. */
static const char *
within (Scenario *self, const char *path)
{
  return path + strlen (self->f->outside);
}

static guint
get_depth (Scenario *self, const char *path)
{
  guint depth = 0;

  for (const char *p = within (self, path); *p != '\0'; p++)
    depth += *p == '/';
  return depth;
}

static const char *
make_relative (Scenario *self, const char *path, const char *directory)
{
  g_autoptr (GString) result = g_string_new (".");

  if (g_str_has_prefix (path, join (self, directory, "")))
    return join (self, ".", path + strlen (directory) + 1);

  for (guint i = get_depth (self, directory); i > 0; i--)
    g_string_append (result, "/..");
  return keep (self, g_strconcat (result->str, within (self, path), NULL));
}

/* Mostly what exists; sometimes a name beneath or beside it, which may lead through a link. */
static const char *
pick_target (Scenario *self)
{
  const char *path = pick_path (self, self->entries);

  if (one_in (self, 5))
    return join (self, path, pick_name (self));
  if (self->has_links && get_depth (self, path) > 0 && one_in (self, 12))
    return join (self, join (self, path, ".."), pick_name (self));
  return path;
}

static void
note (Scenario *self, const char *path, const char *suffix, const char *target)
{
  g_autofree char *line = g_strconcat (".", within (self, path), suffix, target, NULL);
  g_autofree char *shown = g_strescape (line, NULL);

  g_ptr_array_add (self->entries, (gpointer) path);
  g_string_append_printf (self->tree, "  %s\n", shown);
}

static void
add_file (Scenario *self, const char *path)
{
  write_file (self->f, path, "text");
  note (self, path, "", NULL);
}

static void
add_directory (Scenario *self, const char *path)
{
  make_directory (self->f, path);
  note (self, path, "/", NULL);
  if (get_depth (self, path) <= MAX_DEPTH)
    g_ptr_array_add (self->directories, (gpointer) path);
}

static void
add_link (Scenario *self, const char *directory, const char *path)
{
  const char *target = one_in (self, 12)  ? path
                       : one_in (self, 3) ? pick_path (self, self->directories)
                                          : pick_target (self);

  if (!one_in (self, 3))
    target = make_relative (self, target, directory);
  make_symlink (self->f, path, target);
  note (self, path, " -> ", target);
}

static void
add_git_directory (Scenario *self, const char *path)
{
  const char *hooks = join (self, path, "hooks");

  make_directory (self->f, hooks);
  note (self, path, "/", NULL);
  add_file (self, join (self, path, "HEAD"));
  add_file (self, join (self, path, "config"));
  note (self, hooks, "/", NULL);
  if (self->has_links && one_in (self, 2))
    add_link (self, hooks, join (self, hooks, "pre-commit"));
  else
    add_file (self, join (self, hooks, "pre-commit"));
}

static void
add_entry (Scenario *self)
{
  const char *directory = pick_path (self, self->directories);
  const char *path = join (self, directory, pick_name (self));

  if (g_ptr_array_find_with_equal_func (self->entries, path, g_str_equal, NULL))
    return;

  if (self->has_links && one_in (self, 3))
    add_link (self, directory, path);
  else if (one_in (self, 2))
    add_file (self, path);
  else if (g_str_has_suffix (path, "/.git"))
    add_git_directory (self, path);
  else
    add_directory (self, path);
}

static void
append_json_string (GString *json, const char *text)
{
  g_string_append_c (json, '"');
  for (const char *p = text; *p != '\0'; p++)
    if (*p == '\n')
      g_string_append (json, "\\n");
    else
      g_string_append_printf (json, "%s%c", strchr ("\"\\", *p) != NULL ? "\\" : "", *p);
  g_string_append_c (json, '"');
}

static void
add_rule (Scenario *self, List list)
{
  Rule rule = { list };
  gboolean is_plain;

  rule.path = one_in (self, list == ALLOW_WRITE ? 2 : 4) ? pick_path (self, self->directories)
                                                         : pick_target (self);
  if (list == ALLOW_READ && one_in (self, 4))
    rule.path = self->f->cwd;
  is_plain = strpbrk (rule.path, "*?[\\${\n ") == NULL;
  rule.is_glob = is_plain && one_in (self, 3);
  if (rule.is_glob)
    rule.path = join (self, rule.path, PICK (self, globs));
  g_array_append_val (self->rules, rule);

  g_string_append (self->json, is_plain ? "" : "{\"literal\": true, \"path\": ");
  append_json_string (self->json,
                      one_in (self, 2) ? rule.path : make_relative (self, rule.path, self->f->cwd));
  g_string_append (self->json, is_plain ? "" : "}");
}

static void
add_policy (Scenario *self)
{
  g_string_append (self->json, "{\"filesystem\": {");
  for (List list = 0; list < N_LISTS; list++)
    {
      guint n_rules = below (self, list == DENY_WRITE ? 3 : 4) + (list == ALLOW_WRITE);

      g_string_append_printf (self->json, "%s\n  \"%s\": [", list > 0 ? "," : "", list_keys[list]);
      for (guint i = 0; i < n_rules; i++)
        {
          g_string_append (self->json, i > 0 ? ", " : "");
          add_rule (self, list);
        }
      g_string_append (self->json, "]");
    }
  g_string_append (self->json, "}}\n");
}

static void
add_name (Scenario *self, const char *path)
{
  g_ptr_array_add (self->names, (gpointer) path);
  g_ptr_array_add (self->names, (gpointer) make_relative (self, path, self->f->cwd));
}

/* Links may form cycles, so only @n_links of them are followed in one name. */
static void
add_names (Scenario *self, const char *path, guint n_links)
{
  gboolean is_link = g_file_test (path, G_FILE_TEST_IS_SYMLINK);
  g_autofree char *real = realpath (path, NULL);

  add_name (self, path);
  if (!g_file_test (path, G_FILE_TEST_IS_DIR) || (is_link && n_links == 0))
    return;

  add_name (self, join (self, path, "new"));
  add_name (self, join (self, path, pick_name (self)));
  for (guint i = 0; i < self->entries->len; i++)
    {
      const char *entry = self->entries->pdata[i];
      g_autofree char *parent = g_path_get_dirname (entry);

      if (g_str_equal (parent, real))
        add_names (self, join (self, path, strrchr (entry, '/') + 1), n_links - is_link);
    }
}

Scenario *
scenario_new (guint32 seed)
{
  Scenario *self = g_new0 (Scenario, 1);

  self->f = fixture_new ();
  self->rand = g_rand_new_with_seed (seed);
  self->strings = g_string_chunk_new (4096);
  self->has_links = !one_in (self, 3);
  self->directories = g_ptr_array_new ();
  self->entries = g_ptr_array_new ();
  self->names = g_ptr_array_new ();
  self->rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  self->tree = g_string_new (NULL);
  self->json = g_string_new (NULL);

  add_directory (self, self->f->outside);
  change_directory (self->f, join (self, self->f->outside, "work"));
  add_directory (self, self->f->cwd);
  for (guint n = 3 + below (self, 25); n > 0; n--)
    add_entry (self);

  add_policy (self);
  add_names (self, self->f->outside, 2);
  for (guint i = 0; i < self->rules->len; i++)
    if (!g_array_index (self->rules, Rule, i).is_glob)
      add_name (self, g_array_index (self->rules, Rule, i).path);

  return self;
}

void
scenario_free (Scenario *self)
{
  fixture_free (self->f);
  g_rand_free (self->rand);
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->directories);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->names);
  g_array_unref (self->rules);
  g_string_free (self->tree, TRUE);
  g_string_free (self->json, TRUE);
  g_free (self);
}
