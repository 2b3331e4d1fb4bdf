/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The names that no command may write, whatever the settings allow, because some program outside
 * the sandbox will later run what they hold. */

#include "srt-protected.h"
#include "srt-directory.h"

#include <string.h>

/* git nests submodules without limit; people do not. */
#define MAX_MODULE_DEPTH 16

const SrtRule srt_protected_own_files = { .entry = "the files that srt loads or runs" };
const SrtRule srt_protected_git_config = { .entry = "git's configuration" };
const SrtRule srt_protected_git_file = { .entry = "a .git file" };

static const SrtRule git_location = { .entry = "where git finds its configuration" };
static const SrtRule git_hooks = { .entry = "git's hooks" };
static const SrtRule unlistable = { .entry =
                                        "a directory that cannot be searched for protected names" };

static const SrtRule protected_names[] = {
  { .entry = ".bash_profile" },
  { .entry = ".bashrc" },
  { .entry = ".claude/agents" },
  { .entry = ".claude/commands" },
  { .entry = ".config/git/config" },
  { .entry = ".gitconfig" },
  { .entry = ".gitmodules" },
  { .entry = ".idea" },
  { .entry = ".mcp.json" },
  { .entry = ".profile" },
  { .entry = ".puku" },
  { .entry = ".puku-cli/agents" },
  { .entry = ".puku-cli/commands" },
  { .entry = ".ripgreprc" },
  { .entry = ".srt" },
  { .entry = ".vscode" },
  { .entry = ".zprofile" },
  { .entry = ".zshrc" },
};

typedef struct
{
  SrtPathNode *root;
  gboolean allow_git_config;
  GHashTable *git_directories; /* those done */
  GHashTable *searched;        /* a top's path to itself */
} Search;

static SrtPathNode *
protect (SrtPathNode *directory, const char *path, const SrtRule *rule)
{
  return srt_path_tree_deny (directory, path, SRT_PATH_LIST_DENY_WRITE, rule);
}

/* Follows @path to a directory that is not protected itself, but must stay where it is. */
static SrtPathNode *
pass_through (SrtPathNode *directory, const char *path)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  SrtPathNode *node = srt_path_tree_resolve (directory, path, links);

  srt_path_links_pin (links, &git_location);
  return node;
}

static GStrv
list_names (SrtPathNode *node, GFileType wanted)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (SrtDirectory) directory = NULL;
  gboolean obscured = FALSE;
  const char *name;
  GFileType type;

  if (node->type == G_FILE_TYPE_DIRECTORY)
    directory = srt_directory_open (node->path, &obscured);
  if (obscured)
    protect (node, ".", &unlistable);

  while (directory != NULL && (name = srt_directory_next (directory, &type)) != NULL)
    if (type == wanted)
      g_strv_builder_add (names, name);

  return g_strv_builder_end (names);
}

static void protect_git_directory (Search *search, SrtPathNode *git, guint depth);

/* Below "modules" and "worktrees", a name with slashes in it makes plain directories. */
static void
protect_nested_git_directories (Search *search, SrtPathNode *parent, guint depth)
{
  g_auto (GStrv) names = list_names (parent, G_FILE_TYPE_DIRECTORY);

  for (char **name = names; *name != NULL && depth < MAX_MODULE_DEPTH; name++)
    {
      SrtPathNode *child = srt_path_node_child (parent, *name);

      if (srt_path_node_child (child, "HEAD")->type != G_FILE_TYPE_UNKNOWN ||
          srt_path_node_child (child, "config")->type == G_FILE_TYPE_REGULAR)
        protect_git_directory (search, child, depth + 1);
      else
        protect_nested_git_directories (search, child, depth + 1);
    }
}

static void
protect_git_directory (Search *search, SrtPathNode *git, guint depth)
{
  g_autofree char *common = NULL;
  g_auto (GStrv) linked_hooks = NULL;
  SrtPathNode *commondir, *hooks;

  if (git->type != G_FILE_TYPE_DIRECTORY || !g_hash_table_add (search->git_directories, git))
    return;

  srt_path_node_pin (git);
  if (!search->allow_git_config)
    {
      protect (git, "config", &srt_protected_git_config);
      protect (git, "config.worktree", &srt_protected_git_config);
    }

  hooks = protect (git, "hooks", &git_hooks);
  linked_hooks = list_names (hooks, G_FILE_TYPE_SYMBOLIC_LINK);
  for (char **name = linked_hooks; *name != NULL; name++)
    protect (hooks, *name, &git_hooks);

  commondir = protect (git, "commondir", &git_location);
  if (commondir->type == G_FILE_TYPE_REGULAR && depth < MAX_MODULE_DEPTH &&
      (common = srt_path_read_line (commondir->path)) != NULL)
    protect_git_directory (search, pass_through (git, common), depth + 1);

  protect_nested_git_directories (search, pass_through (git, "modules"), depth);
  protect_nested_git_directories (search, pass_through (git, "worktrees"), depth);
}

static void
protect_dot_git (Search *search, SrtPathNode *directory)
{
  SrtPathNode *git = pass_through (directory, ".git");
  g_autofree char *line = NULL;

  if (git->type == G_FILE_TYPE_DIRECTORY)
    {
      protect_git_directory (search, git, 0);
    }
  else if (git->type == G_FILE_TYPE_UNKNOWN && git->parent == directory)
    {
      /* "git init" must work, and the repository is then the command's own. */
      git->directory_only = TRUE;
    }
  else
    {
      protect (directory, ".git", &srt_protected_git_file);
      if (git->type == G_FILE_TYPE_REGULAR)
        line = srt_path_read_line (git->path);
      if (line != NULL && g_str_has_prefix (line, "gitdir: "))
        protect_git_directory (search, pass_through (directory, line + strlen ("gitdir: ")), 0);
    }
}

/* At the top of a write root or a repository, names are protected even while they are absent. */
static void
protect_top (Search *search, SrtPathNode *directory)
{
  for (gsize i = 0; i < G_N_ELEMENTS (protected_names); i++)
    protect (directory, protected_names[i].entry, &protected_names[i]);
  protect_dot_git (search, directory);
}

/* Protects what exists, of the names that start with the entry @name of @path. */
static void
protect_entry (Search *search, const char *path, const char *name)
{
  gsize length = strlen (name);

  if (g_str_equal (name, ".git"))
    protect_top (search, srt_path_tree_resolve (search->root, path, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (protected_names); i++)
    {
      const char *entry = protected_names[i].entry;
      SrtPathNode *directory;

      if (strncmp (entry, name, length) != 0 || (entry[length] != '\0' && entry[length] != '/'))
        continue;

      directory = srt_path_tree_resolve (search->root, path, NULL);
      if (entry[length] == '\0' ||
          srt_path_tree_resolve (directory, entry, NULL)->type != G_FILE_TYPE_UNKNOWN)
        protect (directory, entry, &protected_names[i]);
    }
}

static gboolean
is_worth_entering (Search *search, const char *path, const char *name)
{
  /* Packages ship editor settings by accident, and pinning those would stop "npm ci". */
  if (g_str_equal (name, ".git") || g_str_equal (name, "node_modules"))
    return FALSE;

  /* Another top is searched in its own turn, and to a greater depth. */
  return !g_hash_table_contains (search->searched, path) && !g_str_equal (path, "/proc") &&
         !g_str_equal (path, "/sys");
}

static void
search_directory (Search *search, const char *path, gint64 depth)
{
  gboolean obscured;
  g_autoptr (SrtDirectory) directory = srt_directory_open (path, &obscured);
  const char *name;
  GFileType type;

  if (obscured)
    protect (search->root, path, &unlistable);

  while (directory != NULL && (name = srt_directory_next (directory, &type)) != NULL)
    {
      g_autofree char *child = NULL;

      if (name[0] == '.')
        protect_entry (search, path, name);
      if (type != G_FILE_TYPE_DIRECTORY || depth == 0)
        continue;

      child = g_build_filename (path, name, NULL);
      if (is_worth_entering (search, child, name))
        search_directory (search, child, depth - 1);
    }
}

/* Naming ".git/hooks" itself in allowWrite does not free it. A project that merely lives below a
 * protected name, such as an editor's extension, stays writable. */
static void
protect_above (Search *search, SrtPathNode *node, SrtPathNode *working_directory)
{
  for (; node->parent != NULL; node = node->parent)
    if (node->name[0] == '.' &&
        (!srt_path_node_contains (node, working_directory) || g_str_equal (node->name, ".git")))
      protect_entry (search, node->parent->path, node->name);
}

void
srt_protected_apply (SrtPolicy *policy,
                     SrtPathNode *root,
                     SrtPathNode *working_directory,
                     GPtrArray *write_roots)
{
  g_autoptr (GVariant) depth = srt_policy_lookup (policy, "mandatoryDenySearchDepth");
  g_autoptr (GHashTable) git_directories = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) searched = g_hash_table_new (g_str_hash, g_str_equal);
  Search search = { root, srt_policy_get_boolean (policy, "filesystem.allowGitConfig"),
                    git_directories, searched };
  GHashTableIter iter;
  gpointer path;

  if (write_roots->len == 0)
    return;

  /* Links at the top of the working directory may lead into a write root, even if it is none. */
  protect_top (&search, working_directory);
  if (srt_path_node_get_access (working_directory) == SRT_ACCESS_WRITE)
    g_hash_table_add (searched, working_directory->path);

  for (SrtPathNode *above = working_directory->parent; above != NULL; above = above->parent)
    if (srt_path_node_child (above, ".git")->type != G_FILE_TYPE_UNKNOWN)
      protect_top (&search, above);

  for (guint i = 0; i < write_roots->len; i++)
    {
      SrtPathNode *node = write_roots->pdata[i];

      protect_above (&search, node, working_directory);
      if (node->type == G_FILE_TYPE_DIRECTORY &&
          srt_path_node_get_access (node) == SRT_ACCESS_WRITE &&
          g_hash_table_add (searched, node->path))
        protect_top (&search, node);
    }

  g_hash_table_iter_init (&iter, searched);
  while (g_hash_table_iter_next (&iter, &path, NULL))
    search_directory (&search, path, g_variant_get_int64 (depth));
}
