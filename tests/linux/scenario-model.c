/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* "Which rule wins" of docs/filesystem.md, written without the library. The library both answers
 * and plans the mounts, so comparing those two alone would miss a fault that they share. */

#include "scenario.h"

#include <fnmatch.h>

static const char *const protected_endings[] = {
  "/.bashrc", "/.vscode", "/.mcp.json", "/.claude/commands", "/.git/config", "/.git/hooks",
};

/* In the C locale, fnmatch() would take a character of two bytes for two. */
static const char *
to_ascii (const char *name)
{
  return g_str_equal (name, "é") ? "e" : name;
}

static gboolean
match_components (char **glob, char **names)
{
  if (*glob == NULL || *names == NULL)
    return *glob == *names;
  if (g_str_equal (*glob, "**"))
    return match_components (glob + 1, names) || match_components (glob, names + 1);

  return fnmatch (to_ascii (*glob), to_ascii (*names), 0) == 0 &&
         match_components (glob + 1, names + 1);
}

static gboolean
rule_names (const Rule *rule, const char *path)
{
  g_auto (GStrv) glob = g_strsplit (rule->path, "/", -1);
  g_auto (GStrv) names = g_strsplit (path, "/", -1);

  /* Only denyWrite and a literal denyRead speak of what does not exist. */
  if (rule->list != DENY_WRITE && (rule->list != DENY_READ || rule->is_glob) &&
      !g_file_test (path, G_FILE_TEST_EXISTS))
    return FALSE;

  return g_str_equal (rule->path, path) || (rule->is_glob && match_components (glob, names));
}

/* The length of the longest of @path and its parents that @list names, or 0. */
static gsize
find_deepest (Scenario *self, List list, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  for (guint i = 0; i < self->rules->len; i++)
    {
      const Rule *rule = &g_array_index (self->rules, Rule, i);

      if (rule->list == list && rule_names (rule, path))
        return strlen (path);
    }

  return g_str_equal (path, self->f->outside) ? 0 : find_deepest (self, list, parent);
}

gboolean
model_may_read (Scenario *self, const char *path)
{
  gsize denied = find_deepest (self, DENY_READ, path);

  return find_deepest (self, ALLOW_READ, path) >= denied ||
         find_deepest (self, ALLOW_WRITE, path) >= denied;
}

/* An absent name is protected only in some directories, of which the model knows nothing. */
static Verdict
judge_name (Scenario *self, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  gboolean is_protected =
      g_str_has_suffix (path, "/.git") && !g_file_test (path, G_FILE_TEST_IS_DIR);

  for (gsize i = 0; i < G_N_ELEMENTS (protected_endings); i++)
    is_protected |= g_str_has_suffix (path, protected_endings[i]);

  if (is_protected)
    return g_file_test (path, G_FILE_TEST_EXISTS) ? VERDICT_DENIED : VERDICT_NONE;
  return g_str_equal (path, self->f->outside) ? VERDICT_ALLOWED : judge_name (self, parent);
}

Verdict
model_may_write (Scenario *self, const char *path)
{
  if (!model_may_read (self, path) || find_deepest (self, ALLOW_WRITE, path) == 0 ||
      find_deepest (self, DENY_WRITE, path) > 0)
    return VERDICT_DENIED;

  return judge_name (self, path);
}
