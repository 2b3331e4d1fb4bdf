/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads, from git's configuration, the paths at which git finds more to obey or to run. */

#include "srt-git-config.h"

#include <string.h>

static gboolean
take_word (const char **text, const char *word)
{
  gsize length = strlen (word);

  if (g_ascii_strncasecmp (*text, word, length) != 0 || g_ascii_isalnum ((*text)[length]))
    return FALSE;

  *text += length;
  *text += strspn (*text, " \t");
  return TRUE;
}

static char *
read_value (const char *text)
{
  GString *value = g_string_new (NULL);
  gboolean quoted = FALSE;

  for (; *text != '\0' && (quoted || (*text != '#' && *text != ';')); text++)
    {
      if (*text == '"')
        quoted = !quoted;
      else
        g_string_append_c (value, *text == '\\' && text[1] != '\0' ? *++text : *text);
    }

  return g_strstrip (g_string_free (value, FALSE));
}

void
srt_git_config_foreach_path (const char *text, SrtGitPathFunc func, gpointer user_data)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  const char *wanted_key = NULL;
  SrtGitPathKind kind = SRT_GIT_PATH_INCLUDE;

  for (char **line = lines; *line != NULL; line++)
    {
      const char *rest = g_strstrip (*line);
      g_autofree char *value = NULL;
      g_autofree char *in_home = NULL;

      if (*rest == '[')
        {
          rest++;
          wanted_key = take_word (&rest, "core") ? "hooksPath"
                       : take_word (&rest, "include") || take_word (&rest, "includeIf") ? "path"
                                                                                        : NULL;
          kind = g_strcmp0 (wanted_key, "path") == 0 ? SRT_GIT_PATH_INCLUDE : SRT_GIT_PATH_HOOKS;
          rest += strcspn (rest, "]");
          rest += strspn (rest, "] \t");
        }

      if (wanted_key == NULL || !take_word (&rest, wanted_key) || *rest != '=')
        continue;

      value = read_value (rest + 1);
      if (g_str_has_prefix (value, "~/"))
        in_home = g_build_filename (g_get_home_dir (), value + 2, NULL);
      if (*value != '\0')
        func (kind, in_home != NULL ? in_home : value, user_data);
    }
}
