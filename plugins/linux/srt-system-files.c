/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The files of /etc that the command sees in another form, so that its network works. */

#include "srt-system-files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SSH_INCLUDES "/etc/ssh/ssh_config.d"

typedef struct
{
  GArray *additions;
  GStringChunk *strings;
} Files;

static void
replace (const Files *files, const char *path, const char *contents)
{
  g_autofree char *real = realpath (path, NULL);
  SrtAddition addition = { NULL, G_FILE_TYPE_REGULAR, SRT_MOUNT_TEXT };

  if (real == NULL || !g_file_test (real, G_FILE_TEST_IS_REGULAR))
    return;

  addition.path = g_string_chunk_insert (files->strings, real);
  addition.source = g_string_chunk_insert (files->strings, contents);
  g_array_append_val (files->additions, addition);
}

static char *
read_text (const char *path)
{
  char *contents = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (path, &contents, NULL, NULL);

  return contents;
}

/* A name must reach the stub, or the policy would be asked about its address instead. */
static void
lead_names_to_stub (const Files *files)
{
  g_autofree char *hosts = g_strdup_printf (
      "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n127.0.1.1 %s\n",
      g_get_host_name ());
  g_autofree char *switches = read_text ("/etc/nsswitch.conf");
  g_auto (GStrv) lines = g_strsplit (switches != NULL ? switches : "", "\n", -1);
  g_autoptr (GString) changed = g_string_new ("hosts: files dns\n");

  for (char **line = lines; *line != NULL; line++)
    if (!g_str_has_prefix (g_strchug (*line), "hosts"))
      g_string_append_printf (changed, "%s\n", *line);

  replace (files, "/etc/resolv.conf", "nameserver 127.0.0.1\n");
  replace (files, "/etc/hosts", hosts);
  if (switches != NULL)
    replace (files, "/etc/nsswitch.conf", changed->str);
}

/* The first value that ssh finds wins, so the user's own ProxyCommand does. */
static void
lead_ssh_to_proxy (const Files *files, const char *init_path)
{
  g_autofree char *config = read_text ("/etc/ssh/ssh_config");
  g_autofree char *real_init = realpath (init_path, NULL);
  g_autofree char *changed = NULL;
  SrtAddition program = { SRT_TUNNEL_PROGRAM, G_FILE_TYPE_REGULAR, SRT_MOUNT_READ };

  if (config == NULL || real_init == NULL)
    return;

  changed = g_strconcat (
      config, "\nHost * !localhost !127.0.0.1 !::1\n  ProxyCommand " SRT_TUNNEL_PROGRAM " %h %p\n",
      NULL);
  replace (files, "/etc/ssh/ssh_config", changed);

  program.source = g_string_chunk_insert (files->strings, real_init);
  g_array_append_val (files->additions, program);
}

/* ssh refuses an included file that belongs to neither root nor the user, and inside, root's files
 * seem to belong to nobody. Copies are the user's. */
static void
copy_ssh_includes (const Files *files)
{
  g_autoptr (GDir) directory = geteuid () != 0 ? g_dir_open (SSH_INCLUDES, 0, NULL) : NULL;
  const char *name;

  while (directory != NULL && (name = g_dir_read_name (directory)) != NULL)
    {
      g_autofree char *path = g_build_filename (SSH_INCLUDES, name, NULL);
      g_autofree char *contents = read_text (path);

      if (contents != NULL)
        replace (files, path, contents);
    }
}

/* Appends SrtAddition items, whose strings go in @strings. */
void
srt_system_files_add (GArray *additions,
                      GStringChunk *strings,
                      gboolean has_broker,
                      const char *init_path)
{
  Files files = { additions, strings };

  if (has_broker)
    lead_names_to_stub (&files);
  else
    lead_ssh_to_proxy (&files, init_path);

  copy_ssh_includes (&files);
}
