/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes the real values out of all that a command starts with. */

#include "prepare.h"

#include "mask.h"

#include <string.h>

/* Leaves out what was found in @source, if there is one: maskDuplicates decides about that. */
static SrtCredReplacer *
make_masker (GPtrArray *secrets, const CredSource *source)
{
  SrtCredReplacer *replacer = cred_replacer_new ();

  for (guint i = 0; i < secrets->len; i++)
    if (cred_secret_is_distinctive (secrets->pdata[i]) &&
        (source == NULL || !g_ptr_array_find (source->secrets, secrets->pdata[i], NULL)))
      cred_secret_add_masking (secrets->pdata[i], replacer, CRED_HOLD_PREFIX);

  return replacer;
}

static const CredSecret *
find_secret_in (GPtrArray *secrets, const char *text)
{
  for (guint i = 0; i < secrets->len; i++)
    {
      const CredSecret *secret = secrets->pdata[i];

      for (guint j = 0; j < secret->traces->len && cred_secret_is_distinctive (secret); j += 2)
        {
          gsize length;
          const char *form = g_bytes_get_data (secret->traces->pdata[j], &length);

          if (strlen (form) == length && strstr (text, form) != NULL)
            return secret;
        }
    }

  return NULL;
}

/* Changing the arguments would not help: any user can see them in the caller's command line. */
static gboolean
check_command (SrtCommand *command, GPtrArray *secrets, GError **error)
{
  const CredSecret *secret = find_secret_in (secrets, srt_command_get_display_text (command));

  for (const char *const *word = srt_command_get_argv (command); *word != NULL && secret == NULL;
       word++)
    secret = find_secret_in (secrets, *word);

  return secret == NULL ||
         cred_fail (error,
                    "the command line holds the real value of %s; let the command read it inside "
                    "the sandbox, as in -c '... \"$NAME\"' with single quotes",
                    secret->label);
}

static void
mask_other_variables (SrtJob *job, GPtrArray *secrets)
{
  g_autoptr (SrtCredReplacer) masker = make_masker (secrets, NULL);
  g_auto (GStrv) variables = g_strdupv ((char **) srt_job_get_environ (job));

  for (char **variable = variables; *variable != NULL; variable++)
    {
      char *value = strchr (*variable, '=');
      g_autoptr (CredText) masked = NULL;

      if (value == NULL)
        continue;

      *value++ = '\0';
      masked = cred_replacer_apply (masker, value, strlen (value));
      if (masked != NULL)
        srt_job_setenv (job, *variable, masked->str);
      cred_wipe (value, strlen (value));
    }
}

static void
withhold_other_variables (SrtJob *job, GPtrArray *denied)
{
  g_auto (GStrv) variables = g_strdupv ((char **) srt_job_get_environ (job));

  for (char **variable = variables; *variable != NULL; variable++)
    {
      char *value = strchr (*variable, '=');
      const CredSecret *secret = value != NULL ? find_secret_in (denied, value + 1) : NULL;

      if (secret == NULL)
        continue;

      *value++ = '\0';
      cred_wipe (value, strlen (value));
      /* git refuses to run if a value is missing from its numbered list. */
      srt_job_setenv (job, *variable,
                      g_str_has_prefix (*variable, "GIT_CONFIG_VALUE_") ? "" : NULL);
      srt_job_warn (job, "%s is withheld, because it holds the value of %s", *variable,
                    secret->label);
    }
}

static void
show_source (const CredSource *source, GPtrArray *secrets, SrtJob *job)
{
  const CredText *text = source->denied ? NULL : source->text;
  g_autoptr (SrtCredReplacer) masker = make_masker (secrets, source);
  g_autoptr (CredText) masked =
      text != NULL ? cred_replacer_apply (masker, text->str, text->len) : NULL;
  g_autoptr (GBytes) contents = NULL;

  if (masked != NULL)
    text = masked;

  if (!source->is_file)
    {
      srt_job_setenv (job, source->name, text != NULL ? text->str : NULL);
      return;
    }

  contents = text != NULL ? g_bytes_new (text->str, text->len) : NULL;
  for (guint i = 0; i < source->entries->len; i++)
    srt_job_hide_path (job, ((const CredEntry *) source->entries->pdata[i])->name, contents);
}

static void
warn_of_short_values (GPtrArray *secrets, SrtJob *job)
{
  for (guint i = 0; i < secrets->len; i++)
    {
      const CredSecret *secret = secrets->pdata[i];

      if (!cred_secret_is_distinctive (secret))
        srt_job_warn (job,
                      "a value in %s is too short to tell from other text: copies elsewhere stay "
                      "readable, and responses from its hosts may be altered; use a longer one",
                      secret->label);
    }
}

/* Returns the secrets that the command has stand-ins for. */
GPtrArray *
cred_prepare (GPtrArray *entries, SrtJob *job, GError **error)
{
  g_autoptr (GPtrArray) masked = g_ptr_array_new_with_free_func ((GDestroyNotify) cred_secret_free);
  g_autoptr (GPtrArray) denied = g_ptr_array_new_with_free_func ((GDestroyNotify) cred_secret_free);
  g_autoptr (GPtrArray) sources = cred_sources_read (entries, job, error);

  if (sources == NULL)
    return NULL;

  for (guint i = 0; i < sources->len; i++)
    {
      CredSource *source = sources->pdata[i];

      if (source->text != NULL && !source->denied && !cred_mask_source (source, masked, job, error))
        return NULL;
      if (source->text != NULL && source->denied && !source->is_file && source->text->len > 0)
        g_ptr_array_add (denied,
                         cred_secret_new (source->name, source->text->str, source->text->len));
    }

  if (!check_command (srt_job_get_command (job), masked, error) ||
      !check_command (srt_job_get_command (job), denied, error))
    return NULL;

  mask_other_variables (job, masked);
  for (guint i = 0; i < sources->len; i++)
    show_source (sources->pdata[i], masked, job);
  withhold_other_variables (job, denied);
  warn_of_short_values (masked, job);

  return g_steal_pointer (&masked);
}
