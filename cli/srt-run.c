/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* srt's main job: run one command. */

#include "srt-cli.h"
#include "srt-descriptors.h"
#include "srt-signals.h"
#include "srt-summary.h"

#include <stdio.h>

static gboolean
names_program (const char *word)
{
  g_autofree char *path = g_find_program_in_path (word);

  return path != NULL;
}

static SrtCommand *
make_command (const SrtOptions *options, GError **error)
{
  const char *const *words = options->words;
  SrtCommand *command;

  if (options->shell_text == NULL && words[0] == NULL)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                           "no command given; see \"srt --help\"");
      return NULL;
    }

  if (options->shell_text != NULL)
    command = srt_command_new_shell (options->shell_text, words);
  else if (words[1] == NULL && !names_program (words[0]))
    command = srt_command_new_shell (words[0], NULL);
  else
    command = srt_command_new (words);

  srt_command_set_flags (command, SRT_COMMAND_JOB_CONTROL);
  srt_descriptors_pass_on (command);

  return command;
}

static void
on_violation (SrtSandbox *sandbox, SrtViolation *violation, gpointer summary)
{
  g_autofree char *line = srt_violation_to_string (violation);

  g_debug ("%s", line);
  srt_summary_add (summary, violation);
}

static void
on_exited (GObject *process, GAsyncResult *result, gpointer done)
{
  *(gboolean *) done = srt_process_wait_finish (SRT_PROCESS (process), result, NULL);
}

/* Returns how many there are in all. */
static guint
print_new_warnings (const SrtOptions *options, SrtProcess *process, guint n_printed)
{
  g_auto (GStrv) warnings = srt_process_dup_warnings (process);

  srt_cli_warn (options, (const char *const *) warnings + n_printed);
  return g_strv_length (warnings);
}

static int
run (const SrtOptions *options, SrtSandbox *sandbox, SrtCommand *command, GError **error)
{
  g_autoptr (SrtSummary) summary = srt_summary_new ();
  g_autoptr (SrtProcess) process = NULL;
  gboolean done = FALSE;
  guint n_warnings;

  if (!srt_signals_catch (error))
    return SRT_EXIT_FAILURE;

  process = srt_sandbox_spawn (sandbox, command, error);
  if (process == NULL)
    {
      srt_signals_release ();
      return SRT_EXIT_FAILURE;
    }

  srt_signals_forward_to (process);
  srt_descriptors_let_go (command);
  n_warnings = print_new_warnings (options, process, 0);

  g_signal_connect (sandbox, "violation", G_CALLBACK (on_violation), summary);
  srt_process_wait_async (process, NULL, on_exited, &done);
  while (!done)
    g_main_context_iteration (NULL, TRUE);
  g_signal_handlers_disconnect_by_data (sandbox, summary);
  srt_signals_release ();
  print_new_warnings (options, process, n_warnings);

  if (srt_process_get_status (process) != 0 && !options->quiet)
    srt_summary_print (summary);

  return srt_signals_mirror_exit (srt_process_get_status (process));
}

int
srt_cli_run (const SrtOptions *options, GError **error)
{
  g_autoptr (SrtCommand) command = make_command (options, error);
  g_autoptr (SrtPolicy) policy = NULL;
  g_autoptr (SrtSandbox) sandbox = NULL;
  g_autofree char *plan = NULL;

  if (command == NULL || (policy = srt_options_load_policy (options, error)) == NULL)
    return SRT_EXIT_FAILURE;

  srt_cli_warn (options, srt_policy_get_warnings (policy));
  sandbox = srt_sandbox_new (policy, options->backend, error);
  if (sandbox == NULL)
    return SRT_EXIT_FAILURE;

  if (!options->dry_run)
    return run (options, sandbox, command, error);

  plan = srt_sandbox_describe (sandbox, command, error);
  if (plan == NULL)
    return SRT_EXIT_FAILURE;

  fputs (plan, stdout);
  return 0;
}
