/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns what bwrap says when it fails into a cause and a fix. */

#include "srt-advice.h"
#include "srt-linux-util.h"

#include <string.h>

typedef struct
{
  const char *symptoms[5]; /* one of these is in bwrap's output */
  const char *file;        /* and, unless NULL, this file exists */
  const char *value;       /* and, unless NULL, holds this */
  const char *advice;
} Advice;

#define NAMESPACE_SYMPTOMS                                                                         \
  {                                                                                                \
    "namespace", "uid map", "RTM_NEWADDR", "Failed to make / slave"                                \
  }

static const char container_advice[] =
    "this container does not let programs make user namespaces; start it with \"--security-opt "
    "seccomp=unconfined --security-opt apparmor=unconfined\" and set "
    "\"enableWeakerNestedSandbox\": true";

static const char apparmor_advice[] =
    "AppArmor keeps bwrap from using user namespaces; allow it with \"sudo cp PROFILE "
    "/etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/srt-bwrap\"";

/* The first that fits is given. */
static const Advice table[] = {
  { { "mount proc" },
    NULL,
    NULL,
    "a new /proc cannot be mounted here, as is usual in a container; set "
    "\"enableWeakerNestedSandbox\": true, which shows the command the container's own /proc" },
  { { "Unknown option", "unrecognized option" },
    NULL,
    NULL,
    "this bwrap is too old; install bubblewrap 0.5 or later" },
  { { "Exceeded maximum number of arguments" },
    NULL,
    NULL,
    "the rules match more paths than bwrap can mount, and srt-init may not mount here; deny "
    "directories rather than many files" },
  { { "execvp" },
    NULL,
    NULL,
    "srt-init cannot be run; install srt again, on a file system that allows programs" },
  { NAMESPACE_SYMPTOMS, "/proc/sys/user/max_user_namespaces", "0",
    "user namespaces are turned off; turn them on with \"sudo sysctl -w "
    "user.max_user_namespaces=15000\"" },
  { { "ENOSPC" },
    NULL,
    NULL,
    "no more user namespaces may be made here; run srt outside any other sandbox, or raise the "
    "limit with \"sudo sysctl -w user.max_user_namespaces=15000\"" },
  { NAMESPACE_SYMPTOMS, "/proc/sys/kernel/unprivileged_userns_clone", "0",
    "user namespaces are for root only; allow them with \"sudo sysctl -w "
    "kernel.unprivileged_userns_clone=1\"" },
  { NAMESPACE_SYMPTOMS, "/.dockerenv", NULL, container_advice },
  { NAMESPACE_SYMPTOMS, "/run/.containerenv", NULL, container_advice },
  { NAMESPACE_SYMPTOMS, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
    apparmor_advice },
  { NAMESPACE_SYMPTOMS, NULL, NULL,
    "user namespaces cannot be made here; run srt outside any chroot or other sandbox, and see "
    "that \"sysctl user.max_user_namespaces\" is not used up" },
};

static gboolean
fits (const Advice *advice, const char *output)
{
  g_autofree char *contents = NULL;
  gboolean shows = FALSE;

  for (const char *const *symptom = advice->symptoms; *symptom != NULL; symptom++)
    shows |= strstr (output, *symptom) != NULL;

  if (!shows || advice->file == NULL)
    return shows;

  return g_file_get_contents (advice->file, &contents, NULL, NULL) &&
         (advice->value == NULL || g_str_equal (g_strstrip (contents), advice->value));
}

gboolean
srt_advice_is_about_proc (const char *bwrap_output)
{
  return fits (&table[0], bwrap_output);
}

void
srt_advice_set_error (GError **error, const char *bwrap_output, const char *init_path)
{
  g_autofree char *shown = srt_printable (bwrap_output);

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      if (fits (&table[i], bwrap_output))
        {
          g_autoptr (GString) advice = g_string_new (table[i].advice);
          g_autofree char *profile = g_canonicalize_filename (
              "../" SRT_DATADIR_FROM_PLUGIN "/apparmor/srt-bwrap", init_path);
          g_autofree char *quoted = g_shell_quote (profile);

          g_string_replace (advice, "PROFILE", quoted, 1);
          g_debug ("%s", shown);
          g_set_error (error, SRT_ERROR, SRT_ERROR_NOT_SUPPORTED, "cannot start the sandbox: %s",
                       advice->str);
          return;
        }
    }

  g_set_error (error, SRT_ERROR, SRT_ERROR_FAILED, "cannot start the sandbox: %s",
               *shown != '\0'
                   ? shown
                   : "bwrap or srt-init ended without a word; install bubblewrap and srt again");
}
