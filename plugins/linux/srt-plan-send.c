/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts a plan into the form that srt-init reads, and sends it. */

#include "srt-plan-send.h"
#include "srt-linux-util.h"
#include "srt-linux-violations.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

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

  g_string_append_len (g_string_append_c (data, '\0'), mount->source,
                       (gssize) mount->source_length);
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
srt_sigpipe_was_ignored (void)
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
    if (number == SIGPIPE ? srt_sigpipe_was_ignored () : is_ignored (number))
      add_string (bytes, SRT_RECORD_IGNORED_SIGNAL, number, "");
}

static int
store_records (const SrtPlan *plan, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  const SrtSeccompProgram *program = srt_seccomp_get_program (plan->seccomp, error);
  SrtCommand *command = srt_job_get_command (plan->job);
  guint32 arch = srt_seccomp_get_arch ();

  if (program == NULL)
    return -1;

  for (const char *const *word = srt_command_get_argv (command); *word != NULL; word++)
    add_string (bytes, SRT_RECORD_ARGUMENT, 0, *word);
  for (const char *const *variable = srt_job_get_environ (plan->job); *variable != NULL; variable++)
    add_string (bytes, SRT_RECORD_VARIABLE, 0, *variable);
  add_string (bytes, SRT_RECORD_DIRECTORY, 0, srt_job_get_directory (plan->job));
  add_ignored_signals (bytes, command);

  add_record (bytes, SRT_RECORD_ARCH, 0, &arch, sizeof arch);
  add_record (bytes, SRT_RECORD_SYSCALL_FILTER, 0, g_bytes_get_data (program->code, NULL),
              g_bytes_get_size (program->code));
  add_record (bytes, SRT_RECORD_CALLS, 0, program->calls->data,
              program->calls->len * sizeof (SrtCall));

  for (guint i = 0; i < plan->mounts->len; i++)
    add_mount (bytes, &g_array_index (plan->mounts, SrtMount, i));
  for (guint i = 0; i < plan->guards->len; i++)
    {
      const SrtGuard *guard = &g_array_index (plan->guards, SrtGuard, i);

      add_string (bytes, SRT_RECORD_GUARD, guard->kind, guard->pattern);
    }

  for (char **path = plan->socket_places; path != NULL && *path != NULL; path++)
    add_string (bytes, SRT_RECORD_SOCKET_PLACE, 0, *path);

  return srt_memfd_new ("srt-plan", bytes->data, bytes->len, error);
}

/* A file that was passed in for reading can be opened again for writing, through /proc, on the
 * host's own mount. Landlock stops that unless the file lies below a write root. Returns the path
 * of one that a deny rule covers, which srt-init then opens anew on a read-only mount. */
static char *
get_path_to_reopen (SrtJob *job, int fd)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *path = NULL;
  g_autoptr (SrtDecision) decision = NULL;
  struct stat info;

  if ((fcntl (fd, F_GETFL) & (O_ACCMODE | O_PATH)) != O_RDONLY || fstat (fd, &info) != 0 ||
      !S_ISREG (info.st_mode) || info.st_nlink == 0 ||
      (path = g_file_read_link (link, NULL)) == NULL)
    return NULL;

  decision = srt_file_map_check (srt_job_get_file_map (job), path, SRT_ACCESS_WRITE);
  if (srt_decision_is_allowed (decision) || srt_decision_get_missing_entry (decision, NULL, NULL))
    return NULL;

  return g_steal_pointer (&path);
}

gboolean
srt_plan_send (const SrtPlan *plan, const SrtTerminal *terminal, int control_fd, GError **error)
{
  g_auto (SrtFd) records = store_records (plan, error);
  int events_fd = srt_linux_violations_get_fd (plan->job);
  int source, target;

  if (records < 0)
    return FALSE;

  for (guint i = 0; srt_command_get_fd (srt_job_get_command (plan->job), i, &source, &target); i++)
    {
      g_autofree char *path = get_path_to_reopen (plan->job, source);

      if (!srt_tell_init (control_fd, SRT_MESSAGE_DESCRIPTOR, target, path, source, error))
        return FALSE;
    }

  if (terminal->mode == SRT_TERMINAL_OWNED &&
      !srt_tell_init (control_fd, SRT_MESSAGE_TERMINAL, 0, NULL, terminal->fd, error))
    return FALSE;
  if (events_fd >= 0 && !srt_tell_init (control_fd, SRT_MESSAGE_EVENTS, 0, NULL, events_fd, error))
    return FALSE;

  return srt_tell_init (control_fd, SRT_MESSAGE_PLAN, plan->flags, NULL, records, error);
}
