/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* srt plugins */

#include "srt-cli.h"

#include <stdio.h>

static void
print_plugin (SrtPlugin *plugin)
{
  g_autofree char *provides = g_strjoinv (", ", (char **) srt_plugin_get_provides (plugin));
  g_autofree char *manifest = g_filename_display_name (srt_plugin_get_manifest_path (plugin));
  g_autoptr (GError) error = NULL;

  printf ("%s%s\n", srt_plugin_get_name (plugin),
          srt_plugin_is_bundled (plugin) ? " (bundled)" : "");
  if (*srt_plugin_get_description (plugin) != '\0')
    printf ("  %s\n", srt_plugin_get_description (plugin));
  printf ("  manifest: %s\n", manifest);

  if (!srt_plugin_load (plugin, &error))
    {
      printf ("  unusable: %s\n", error->message);
      return;
    }

  printf ("  provides: %s\n", provides);
  if (srt_plugin_get_backend_name (plugin) != NULL)
    printf ("  backend:  %s\n", srt_plugin_get_backend_name (plugin));
}

int
srt_cli_plugins (const SrtOptions *options, GError **error)
{
  g_autoptr (SrtPluginRegistry) registry = NULL;
  guint n_plugins;

  if (!srt_cli_take_no_arguments (options, "plugins", error))
    return SRT_EXIT_FAILURE;

  registry = srt_plugin_registry_new ();
  n_plugins = g_list_model_get_n_items (G_LIST_MODEL (registry));
  if (n_plugins == 0)
    printf ("No plugins were found; install srt again.\n");

  for (guint i = 0; i < n_plugins; i++)
    {
      g_autoptr (SrtPlugin) plugin = g_list_model_get_item (G_LIST_MODEL (registry), i);

      print_plugin (plugin);
    }

  return 0;
}
