/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-protect.h"
#include "srt-directory.h"

const SrtRule srt_protected_unlistable = {
  .entry = "a directory that cannot be searched for protected names"
};

SrtPathNode *
srt_protect (SrtPathNode *directory, const char *path, const SrtRule *rule)
{
  return srt_path_tree_deny (directory, path, SRT_PATH_LIST_DENY_WRITE, rule);
}

GStrv
srt_protect_list (SrtPathNode *node, GFileType wanted)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (SrtDirectory) directory = NULL;
  gboolean obscured = FALSE;
  const char *name;
  GFileType type;

  if (node->type == G_FILE_TYPE_DIRECTORY)
    directory = srt_directory_open (node->path, &obscured);
  if (obscured)
    srt_protect (node, ".", &srt_protected_unlistable);

  while (directory != NULL && (name = srt_directory_next (directory, &type)) != NULL)
    if (type == wanted)
      g_strv_builder_add (names, name);

  return g_strv_builder_end (names);
}

/* What a link in a protected directory leads to is as good as in it. */
void
srt_protect_links_in (SrtPathNode *directory, const SrtRule *rule, guint depth)
{
  g_auto (GStrv) links = srt_protect_list (directory, G_FILE_TYPE_SYMBOLIC_LINK);
  g_auto (GStrv) below = depth > 0 ? srt_protect_list (directory, G_FILE_TYPE_DIRECTORY) : NULL;

  for (char **name = links; *name != NULL; name++)
    if (!srt_path_node_contains (srt_path_tree_resolve (directory, *name, NULL), directory))
      srt_protect (directory, *name, rule);

  for (char **name = below; name != NULL && *name != NULL; name++)
    srt_protect_links_in (srt_path_node_child (directory, *name), rule, depth - 1);
}
