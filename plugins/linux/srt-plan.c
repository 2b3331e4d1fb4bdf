/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-plan.h"
#include "srt-linux-util.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>

typedef struct
{
  GArray *places;
  GStringChunk *strings;
} Places;

static void
add_place (const char *path,
           GFileType type,
           SrtAccess access,
           SrtPathFlags flags,
           gpointer user_data)
{
  Places *self = user_data;
  SrtPlace place = { g_string_chunk_insert (self->strings, path), type, access, flags };
  g_autofree char *target = (flags & SRT_PATH_NEEDED) ? g_file_read_link (path, NULL) : NULL;

  if (target != NULL)
    place.link_target = g_string_chunk_insert (self->strings, target);
  else
    place.flags &= ~SRT_PATH_NEEDED;

  g_array_append_val (self->places, place);
}

static gboolean
may_write (SrtJob *job, const char *path)
{
  g_autoptr (SrtDecision) decision =
      srt_file_map_check (srt_job_get_file_map (job), path, SRT_ACCESS_WRITE);

  return srt_decision_is_allowed (decision);
}

static gboolean
check_working_directory (SrtJob *job, GError **error)
{
  g_autoptr (SrtDecision) decision =
      srt_file_map_check (srt_job_get_file_map (job), ".", SRT_ACCESS_READ);
  g_autofree char *shown = NULL;

  /* The root directory can always be entered, if only to pass through. */
  if (srt_decision_is_allowed (decision) || g_str_equal (srt_job_get_directory (job), "/"))
    return TRUE;

  shown = srt_printable (srt_job_get_directory (job));
  g_set_error (error, SRT_ERROR, SRT_ERROR_SETTINGS,
               "the working directory %s is hidden by %s (%s); add \".\" to filesystem.allowRead, "
               "or change to another",
               shown, srt_decision_get_rule (decision), srt_decision_get_origin (decision));
  return FALSE;
}

/* Returns whether the command needs a private one. */
static gboolean
choose_tmpdir (SrtJob *job)
{
  const char *variable = g_environ_getenv ((char **) srt_job_get_environ (job), "TMPDIR");
  const char *path = variable != NULL && *variable != '\0' ? variable : "/tmp";
  gboolean usable = g_path_is_absolute (path) && g_file_test (path, G_FILE_TEST_IS_DIR) &&
                    access (path, W_OK | X_OK) == 0 && may_write (job, path);

  srt_job_setenv (job, "TMPDIR", usable ? path : SRT_PRIVATE_TMPDIR);
  return !usable;
}

/* Root owns, and so can write or chmod without any capability, all in /proc that belongs to the
 * whole machine. */
static GStrv
list_proc_entries (void)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  DIR *directory = geteuid () == 0 ? opendir ("/proc") : NULL;
  const struct dirent *entry;

  while (directory != NULL && (entry = readdir (directory)) != NULL)
    {
      g_autofree char *path = NULL;

      /* The processes come last. */
      if (g_ascii_isdigit (entry->d_name[0]))
        break;
      if (entry->d_name[0] == '.' || entry->d_type == DT_LNK || g_str_equal (entry->d_name, "sys"))
        continue;

      path = g_build_filename ("/proc", entry->d_name, NULL);
      g_strv_builder_add (paths, path);
    }
  g_strv_builder_add (paths, "/proc/sys");

  if (directory != NULL)
    closedir (directory);

  return g_strv_builder_end (paths);
}

static GArray *
plan_mounts (SrtJob *job, const SrtTerminal *terminal, GError **error)
{
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (SrtPlace));
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);
  g_auto (GStrv) proc_entries = list_proc_entries ();
  g_autoptr (SrtDecision) readable =
      srt_file_map_check (srt_job_get_file_map (job), ".", SRT_ACCESS_READ);
  SrtMountFacts facts = {
    .working_directory = { srt_job_get_directory (job), G_FILE_TYPE_DIRECTORY, SRT_ACCESS_NONE },
    .private_tmpdir = choose_tmpdir (job),
    .console = terminal->console,
    .proc_entries = (const char *const *) proc_entries,
  };

  if (srt_decision_is_allowed (readable))
    facts.working_directory.access = may_write (job, ".") ? SRT_ACCESS_WRITE : SRT_ACCESS_READ;

  srt_file_map_foreach_path (srt_job_get_file_map (job), add_place, &(Places){ array, strings });
  facts.places = (const SrtPlace *) (gpointer) array->data;
  facts.n_places = array->len;

  return srt_mount_plan_new (&facts, error);
}

/* This also completes the job's environment. */
SrtPlan *
srt_plan_new (SrtJob *job, const SrtTerminal *terminal, GError **error)
{
  g_autoptr (SrtPlan) self = g_new0 (SrtPlan, 1);

  self->job = job;
  if (!check_working_directory (job, error))
    return NULL;

  self->mounts = plan_mounts (job, terminal, error);
  if (self->mounts == NULL)
    return NULL;

  self->flags = srt_terminal_get_plan_flags (terminal);
  self->seccomp = SRT_SECCOMP_NO_UNIX_SOCKETS | SRT_SECCOMP_NO_NAMESPACES;
  if (terminal->mode == SRT_TERMINAL_SHARED)
    self->seccomp |= SRT_SECCOMP_SHARED_GROUP;

  srt_job_set_proxy_port (job, SRT_PROXY_PORT);

  return g_steal_pointer (&self);
}

void
srt_plan_free (SrtPlan *self)
{
  g_clear_pointer (&self->mounts, g_array_unref);
  g_free (self);
}

char *
srt_plan_describe (const SrtPlan *self)
{
  g_autofree char *command =
      srt_printable (srt_command_get_display_text (srt_job_get_command (self->job)));
  g_autofree char *directory = srt_printable (srt_job_get_directory (self->job));
  g_autofree char *mounts = srt_mount_plan_to_string (self->mounts);
  g_autofree char *refused = srt_seccomp_describe (self->seccomp);

  return g_strdup_printf ("backend: linux-bwrap\n"
                          "command: %s\n"
                          "directory: %s\n"
                          "network: a loopback of its own, with the proxy at 127.0.0.1:%d\n"
                          "mounts:\n%s"
                          "refused system calls:\n%s",
                          command, directory, SRT_PROXY_PORT, mounts, refused);
}

static void
add_record (GByteArray *bytes, SrtRecordType type, guint value, gconstpointer data, gsize length)
{
  static const guint8 padding[sizeof (SrtRecord)];
  SrtRecord record = { type, value, length };

  g_byte_array_append (bytes, (const guint8 *) &record, sizeof record);
  g_byte_array_append (bytes, data, length);
  g_byte_array_append (bytes, padding, SRT_RECORD_PADDED (length) - length);
}

static void
add_string (GByteArray *bytes, SrtRecordType type, guint value, const char *text)
{
  add_record (bytes, type, value, text, strlen (text) + 1);
}

static void
add_mount (GByteArray *bytes, const SrtMount *mount)
{
  g_autoptr (GString) data = g_string_new (mount->path);

  g_string_append (g_string_append_c (data, '\0'), mount->source != NULL ? mount->source : "");
  add_record (bytes, SRT_RECORD_MOUNT, mount->kind, data->str, data->len + 1);
}

static gboolean
is_ignored (int signal_number)
{
  struct sigaction action;

  return sigaction (signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* GIO ignores SIGPIPE when it first makes a socket, so this looks as early as the plugin can. */
gboolean
srt_plan_sigpipe_was_ignored (void)
{
  static gsize answer;

  if (g_once_init_enter (&answer))
    g_once_init_leave (&answer, 1 + is_ignored (SIGPIPE));

  return answer == 2;
}

/* Only a command that stands in for the caller takes over what that ignores, as under nohup. */
static void
add_ignored_signals (GByteArray *bytes, SrtCommand *command)
{
  if ((srt_command_get_flags (command) & SRT_COMMAND_JOB_CONTROL) == 0)
    return;

  for (int number = 1; number < NSIG; number++)
    if (number == SIGPIPE ? srt_plan_sigpipe_was_ignored () : is_ignored (number))
      add_string (bytes, SRT_RECORD_IGNORED_SIGNAL, number, "");
}

/* Returns the file of records that srt-init reads. */
int
srt_plan_store (const SrtPlan *self, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  GBytes *program = srt_seccomp_get_program (self->seccomp, error);

  if (program == NULL)
    return -1;

  for (const char *const *word = srt_command_get_argv (srt_job_get_command (self->job));
       *word != NULL; word++)
    add_string (bytes, SRT_RECORD_ARGUMENT, 0, *word);
  for (const char *const *variable = srt_job_get_environ (self->job); *variable != NULL; variable++)
    add_string (bytes, SRT_RECORD_VARIABLE, 0, *variable);
  add_string (bytes, SRT_RECORD_DIRECTORY, 0, srt_job_get_directory (self->job));
  add_ignored_signals (bytes, srt_job_get_command (self->job));
  add_record (bytes, SRT_RECORD_SYSCALL_FILTER, 0, g_bytes_get_data (program, NULL),
              g_bytes_get_size (program));

  for (guint i = 0; i < self->mounts->len; i++)
    add_mount (bytes, &g_array_index (self->mounts, SrtMount, i));

  return srt_memfd_new ("srt-plan", bytes->data, bytes->len, error);
}
