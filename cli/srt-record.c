/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The file of --violations. It is a request filter only for the sake of prepare(), which is where
 * an application can protect a path without adding to the user's settings. */

#include "srt-record.h"
#include "srt-cli.h"

#include <errno.h>
#include <fcntl.h>
#include <json-glib/json-glib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

#ifdef O_PATH
#define DIRECTORY_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#else
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#endif

struct _SrtRecord
{
  GObject parent_instance;

  char *shown;
  char *path; /* without links; while opening, of the directory reached so far */
  int fd;     /* of what is at path */
  struct stat info;
  gboolean failed;
};

static gboolean
fail (SrtRecord *self, const char *problem, GError **error)
{
  g_set_error (error, SRT_ERROR, SRT_ERROR_FAILED, "cannot record violations in \"%s\": %s",
               self->shown, problem);
  return FALSE;
}

static gboolean
may_write (SrtFileMap *map, const char *path)
{
  g_autoptr (SrtDecision) decision = srt_file_map_check (map, path, SRT_ACCESS_WRITE);

  return srt_decision_is_allowed (decision);
}

/* Leaves errno set on failure. */
static gboolean
step (SrtRecord *self, const char *name, int flags)
{
  int fd = openat (self->fd, name, flags, 0600);
  g_autofree char *parent = NULL;

  if (fd < 0)
    return FALSE;

  if (self->fd >= 0)
    close (self->fd);
  self->fd = fd;
  parent = g_steal_pointer (&self->path);
  self->path = g_canonicalize_filename (name, parent != NULL ? parent : "/");
  return TRUE;
}

/* Follows only links that no command under this policy could have made. */
static gboolean
enter (SrtRecord *self, const char *directory, SrtSandbox *sandbox, guint *n_links, GError **error)
{
  g_auto (GStrv) names = g_strsplit (directory, "/", -1);

  if (directory[0] == '/' && !step (self, "/", DIRECTORY_FLAGS))
    return fail (self, g_strerror (errno), error);

  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (SrtFileMap) map = NULL;
      char target[PATH_MAX] = "";
      int code;

      if (**name == '\0' || step (self, *name, DIRECTORY_FLAGS))
        continue;

      code = errno;
      if (readlinkat (self->fd, *name, target, sizeof target - 1) < 0)
        return fail (self, g_strerror (code), error);
      if (++*n_links > MAX_LINKS)
        return fail (self, g_strerror (ELOOP), error);
      if ((map = srt_sandbox_map_files (sandbox, NULL, error)) == NULL)
        return FALSE;
      if (may_write (map, self->path))
        return fail (self, "it is behind a link that a command could have made; give its real path",
                     error);
      if (!enter (self, target, sandbox, n_links, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
open_file (SrtRecord *self, const char *name, GError **error)
{
  static const char irregular[] = "it is a link, a pipe or a device; name a regular file";

  if (!step (self, name,
             O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) ||
      fstat (self->fd, &self->info) != 0)
    return fail (self, errno == ELOOP || errno == ENXIO ? irregular : g_strerror (errno), error);
  if (!S_ISREG (self->info.st_mode))
    return fail (self, irregular, error);
  if (self->info.st_nlink != 1)
    return fail (self, "it has a second name, by which it could be changed; name a new file",
                 error);

  return TRUE;
}

SrtRecord *
srt_record_open (const char *path, SrtSandbox *sandbox, GError **error)
{
  g_autoptr (SrtRecord) self = g_object_new (SRT_TYPE_RECORD, NULL);
  g_autofree char *current = realpath (".", NULL);
  g_autofree char *directory = g_path_get_dirname (path);
  const char *slash = strrchr (path, '/');
  guint n_links = 0;

  self->shown = g_strescape (path, NULL);
  if ((path[0] != '/' && !enter (self, current != NULL ? current : "", sandbox, &n_links, error)) ||
      !enter (self, directory, sandbox, &n_links, error) ||
      !open_file (self, slash != NULL ? slash + 1 : path, error))
    return NULL;

  srt_sandbox_add_filter (sandbox, SRT_REQUEST_FILTER (self));
  return g_steal_pointer (&self);
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static gboolean
prepare (SrtRequestFilter *filter, SrtJob *job, GError **error)
{
  SrtRecord *self = SRT_RECORD (filter);
  struct stat info;
  int source, target;

  for (guint i = 0; srt_command_get_fd (srt_job_get_command (job), i, &source, &target); i++)
    if (fstat (source, &info) == 0 && is_same_file (&info, &self->info))
      return fail (self, "the command would inherit it; redirect to another file", error);

  srt_job_protect_path (job, self->path);
  if (may_write (srt_job_get_file_map (job), self->path))
    return fail (self, "the command could change it; turn off filesystem.disabled", error);

  return TRUE;
}

/* One write a line, which O_APPEND keeps whole among other runs' lines. */
static void
write_line (SrtRecord *self, const char *json)
{
  g_autofree char *line = g_strconcat (json, "\n", NULL);
  gssize length = (gssize) strlen (line);
  gssize written;

  if (self->failed)
    return;

  do
    written = write (self->fd, line, (gsize) length);
  while (written < 0 && errno == EINTR);

  self->failed = written != length;
  if (self->failed)
    srt_cli_say ("cannot write to \"%s\": %s; later denials are not recorded", self->shown,
                 written < 0 ? g_strerror (errno) : "there is no room for a whole line");
}

void
srt_record_add (SrtRecord *self, SrtViolation *violation)
{
  g_autofree char *json = srt_violation_to_json (violation);

  write_line (self, json);
}

void
srt_record_add_lost (SrtRecord *self, guint64 count, const char *command_id)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *time = g_date_time_format_iso8601 (now);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autofree char *json = NULL;

  json_object_set_string_member (object, "time", time);
  json_object_set_string_member (object, "kind", "lost");
  json_object_set_int_member (object, "count", (gint64) count);
  json_object_set_string_member (object, "commandId", command_id);
  json = json_to_string (node, FALSE);
  write_line (self, json);
}

static void
filter_init (SrtRequestFilterInterface *iface)
{
  iface->prepare = prepare;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtRecord,
                               srt_record,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (SRT_TYPE_REQUEST_FILTER, filter_init))

static void
srt_record_finalize (GObject *object)
{
  SrtRecord *self = SRT_RECORD (object);

  if (self->fd >= 0)
    close (self->fd);
  g_free (self->path);
  g_free (self->shown);

  G_OBJECT_CLASS (srt_record_parent_class)->finalize (object);
}

static void
srt_record_class_init (SrtRecordClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = srt_record_finalize;
}

static void
srt_record_init (SrtRecord *self)
{
  self->fd = -1;
}
