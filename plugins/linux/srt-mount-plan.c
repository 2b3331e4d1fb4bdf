/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-mount-plan.h"
#include "srt-linux-util.h"

#include <string.h>

/* What a path lies on, which decides what a mount there needs. */
typedef enum
{
  GROUND_HOST,    /* the host's tree */
  GROUND_HIDDEN,  /* hidden, with nothing allowed beneath it so far */
  GROUND_SCREEN,  /* hidden, with ways through */
  GROUND_PRIVATE, /* the sandbox's own, in place of a directory of the host's */
  GROUND_KERNEL,  /* the sandbox's own /dev or /proc */
  GROUND_DEVICES, /* devices of the host's */
} Ground;

/* A path that the ones being planned lie beneath. */
typedef struct
{
  const char *path;
  const char *mount_point;
  Ground ground;
  SrtAccess access;
  guint mount; /* for GROUND_HIDDEN: the mount to turn into a screen */
} Frame;

typedef struct
{
  SrtPlace place;
  gboolean own; /* something of the sandbox's own, of this kind: */
  SrtMountKind kind;
  GBytes *given;
  gboolean wanted; /* show the host's even beneath a private directory */
  guint rank;      /* among stops with the same path */
} Stop;

typedef struct
{
  GArray *mounts;
  GArray *frames;
  GPtrArray *seals;
  GHashTable *made;
} Planner;

static const char *const kind_names[] = {
  [SRT_MOUNT_READ] = "read",
  [SRT_MOUNT_WRITE] = "write",
  [SRT_MOUNT_DEVICE] = "device",
  [SRT_MOUNT_HIDE_DIRECTORY] = "hide-dir",
  [SRT_MOUNT_HIDE_FILE] = "hide-file",
  [SRT_MOUNT_TEXT] = "text",
  [SRT_MOUNT_SCREEN] = "screen",
  [SRT_MOUNT_PRIVATE] = "private",
  [SRT_MOUNT_DEV] = "dev",
  [SRT_MOUNT_PROC] = "proc",
  [SRT_MOUNT_MAKE_PASSAGE] = "passage",
  [SRT_MOUNT_MAKE_DIRECTORY] = "mkdir",
  [SRT_MOUNT_MAKE_FILE] = "mkfile",
  [SRT_MOUNT_MAKE_LINK] = "link",
  [SRT_MOUNT_SEAL] = "seal",

  [SRT_MOUNT_PROTECT] = "protect",
  [SRT_MOUNT_PIN] = "pin",
  [SRT_MOUNT_PIN_LINK] = "pin-link",
};

static void
mount_clear (gpointer data)
{
  SrtMount *mount = data;

  g_free (mount->path);
  g_free (mount->source);
  g_clear_pointer (&mount->text, g_bytes_unref);
}

static SrtMount *
add (Planner *planner, SrtMountKind kind, const char *path)
{
  SrtMount mount = { kind, g_strdup (path) };

  g_array_append_val (planner->mounts, mount);
  return &g_array_index (planner->mounts, SrtMount, planner->mounts->len - 1);
}

static void
set_source (SrtMount *mount, const char *source, GBytes *given)
{
  if (mount->kind != SRT_MOUNT_TEXT)
    mount->source = g_strdup (source);
  else
    mount->text = given != NULL ? g_bytes_ref (given) : g_bytes_new (source, strlen (source));
}

static void
push (Planner *planner, const SrtPlace *place, Ground ground)
{
  Frame frame = { place->path, place->path, ground, place->access, planner->mounts->len - 1 };

  g_array_append_val (planner->frames, frame);
}

static Frame *
find_frame (Planner *planner, const char *path)
{
  GArray *frames = planner->frames;

  while (!srt_path_contains (g_array_index (frames, Frame, frames->len - 1).path, path))
    g_array_set_size (frames, frames->len - 1);

  return &g_array_index (frames, Frame, frames->len - 1);
}

/* On a file system of the sandbox's own, makes the directories that lead to @place, and it. */
static void
make_way (Planner *planner, Frame *frame, const SrtPlace *place)
{
  SrtMountKind directory_kind;

  if (frame->ground == GROUND_HOST || g_str_equal (frame->mount_point, place->path))
    return;

  if (frame->ground == GROUND_HIDDEN)
    {
      g_array_index (planner->mounts, SrtMount, frame->mount).kind = SRT_MOUNT_SCREEN;
      g_ptr_array_add (planner->seals, (gpointer) frame->path);
      frame->ground = GROUND_SCREEN;
    }

  directory_kind =
      frame->ground == GROUND_SCREEN ? SRT_MOUNT_MAKE_PASSAGE : SRT_MOUNT_MAKE_DIRECTORY;
  for (const char *slash = strchr (place->path + strlen (frame->mount_point) + 1, '/');
       slash != NULL; slash = strchr (slash + 1, '/'))
    {
      char *parent = g_strndup (place->path, slash - place->path);

      if (g_hash_table_add (planner->made, parent))
        add (planner, directory_kind, parent);
    }

  if (place->type == G_FILE_TYPE_SYMBOLIC_LINK)
    set_source (add (planner, SRT_MOUNT_MAKE_LINK, place->path), place->link_target, NULL);
  else
    add (planner, place->type == G_FILE_TYPE_DIRECTORY ? directory_kind : SRT_MOUNT_MAKE_FILE,
         place->path);
}

static void
mount_host (Planner *planner, const SrtPlace *place)
{
  if (place->access != SRT_ACCESS_NONE)
    add (planner, place->access == SRT_ACCESS_WRITE ? SRT_MOUNT_WRITE : SRT_MOUNT_READ,
         place->path);
  else
    add (planner,
         place->type == G_FILE_TYPE_DIRECTORY ? SRT_MOUNT_HIDE_DIRECTORY : SRT_MOUNT_HIDE_FILE,
         place->path);

  push (planner, place, place->access == SRT_ACCESS_NONE ? GROUND_HIDDEN : GROUND_HOST);
}

static gboolean
can_show_text (const Frame *frame, const Stop *stop)
{
  if (stop->given == NULL)
    return frame->ground == GROUND_HOST;

  return frame->ground == GROUND_HIDDEN ? g_str_equal (frame->path, stop->place.path)
                                        : srt_path_contains (SRT_GIVEN_FILES, stop->place.path);
}

static void
plan_own (Planner *planner, Frame *frame, const Stop *stop)
{
  SrtPlace place = stop->place;

  if (stop->kind == SRT_MOUNT_TEXT && !can_show_text (frame, stop))
    return;

  /* A directory of devices has brought this one already. */
  if (stop->kind == SRT_MOUNT_DEVICE && frame->ground == GROUND_DEVICES)
    return;

  /* The host's /dev/shm is shown if it may be written. */
  if (g_str_equal (place.path, "/dev/shm") && frame->access == SRT_ACCESS_WRITE)
    {
      place.access = SRT_ACCESS_WRITE;
      make_way (planner, frame, &place);
      mount_host (planner, &place);
      return;
    }

  place.access = g_str_equal (place.path, "/tmp") ? SRT_ACCESS_NONE : frame->access;
  make_way (planner, frame, &place);
  set_source (add (planner, stop->kind, place.path), place.link_target, stop->given);
  push (planner, &place,
        stop->kind == SRT_MOUNT_PRIVATE  ? GROUND_PRIVATE
        : stop->kind == SRT_MOUNT_DEVICE ? GROUND_DEVICES
                                         : GROUND_KERNEL);

  if (stop->kind == SRT_MOUNT_DEV)
    g_ptr_array_add (planner->seals, (gpointer) place.path);
}

static gboolean
plan_in_kernel_tree (Planner *planner, const SrtPlace *place, GError **error)
{
  g_autofree char *shown = NULL;

  /* Nothing here comes from the host, so there is nothing to allow. */
  if (place->access != SRT_ACCESS_NONE)
    return TRUE;

  if (!g_str_equal (place->path, "/dev") && !(g_str_has_prefix (place->path, "/proc/") &&
                                              g_ascii_isdigit (place->path[strlen ("/proc/")])))
    {
      mount_host (planner, place);
      return TRUE;
    }

  shown = srt_printable (place->path);
  g_set_error (error, SRT_ERROR, SRT_ERROR_NOT_SUPPORTED,
               "an entry of filesystem.denyRead leads to %s, which cannot be hidden: the sandbox "
               "has devices and processes of its own, and sees none of the host's; \"srt why "
               "read\" names the entry to remove",
               shown);
  return FALSE;
}

static gboolean
plan_stop (Planner *planner, const Stop *stop, GError **error)
{
  const SrtPlace *place = &stop->place;
  Frame *frame = find_frame (planner, place->path);

  if (stop->own)
    {
      plan_own (planner, frame, stop);
    }
  else if (place->type == G_FILE_TYPE_UNKNOWN)
    {
      return TRUE;
    }
  else if (frame->ground == GROUND_KERNEL || frame->ground == GROUND_DEVICES)
    {
      return plan_in_kernel_tree (planner, place, error);
    }
  else if (place->type == G_FILE_TYPE_SYMBOLIC_LINK)
    {
      if (frame->ground == GROUND_HOST)
        add (planner, SRT_MOUNT_PIN_LINK, place->path);
      else if (place->flags & SRT_PATH_NEEDED)
        make_way (planner, frame, place);
    }
  else if (frame->ground == GROUND_PRIVATE && place->access <= frame->access && !stop->wanted)
    {
      /* Not there, so it needs no protection. Something beneath it may still be allowed. */
      Frame below = *frame;

      below.path = place->path;
      below.access = place->access;
      g_array_append_val (planner->frames, below);
    }
  else if (place->access != frame->access || frame->ground == GROUND_PRIVATE ||
           (place->flags & SRT_PATH_NEEDED))
    {
      make_way (planner, frame, place);
      mount_host (planner, place);
    }
  else if (place->flags & SRT_PATH_PINNED)
    {
      add (planner, SRT_MOUNT_PIN, place->path);
    }

  return TRUE;
}

/* The file map's order: as strcmp(), but with what lies in a directory straight after it. */
static int
compare_stops (gconstpointer a, gconstpointer b)
{
  const Stop *left = a, *right = b;
  const guchar *p = (const guchar *) left->place.path;
  const guchar *q = (const guchar *) right->place.path;

  for (; *p == *q; p++, q++)
    if (*p == '\0')
      return (int) left->rank - (int) right->rank;

  return (*p == '/' ? 1 : *p * 2) - (*q == '/' ? 1 : *q * 2);
}

static void
add_own_stop (GArray *stops, const char *path, SrtMountKind kind)
{
  Stop stop = { { path, G_FILE_TYPE_DIRECTORY }, .own = TRUE, .kind = kind };

  g_array_append_val (stops, stop);
}

static GArray *
list_stops (const SrtMountFacts *facts)
{
  GArray *stops = g_array_new (FALSE, FALSE, sizeof (Stop));
  Stop working_directory = { facts->working_directory, .wanted = TRUE, .rank = 2 };

  for (gsize i = 1; i < facts->n_places; i++)
    {
      Stop stop = { facts->places[i], .rank = 1 };

      g_array_append_val (stops, stop);
    }
  if (facts->working_directory.access != SRT_ACCESS_NONE)
    g_array_append_val (stops, working_directory);

  for (gsize i = 0; i < facts->n_additions; i++)
    {
      const SrtAddition *addition = &facts->additions[i];
      Stop stop = { { addition->path, addition->type, .link_target = addition->source },
                    .own = TRUE,
                    .kind = addition->kind,
                    .given = addition->given,
                    .rank = addition->kind == SRT_MOUNT_TEXT ? 2 : 0 };

      g_array_append_val (stops, stop);
    }

  add_own_stop (stops, "/dev", SRT_MOUNT_DEV);
  add_own_stop (stops, "/dev/shm", SRT_MOUNT_PRIVATE);
  add_own_stop (stops, "/proc", SRT_MOUNT_PROC);
  if (facts->private_tmp)
    add_own_stop (stops, "/tmp", SRT_MOUNT_PRIVATE);
  if (facts->private_tmpdir)
    add_own_stop (stops, SRT_PRIVATE_TMPDIR, SRT_MOUNT_PRIVATE);

  g_array_sort (stops, compare_stops);
  return stops;
}

/* Returns SrtMount items, to be applied in order. The first is on the root directory. */
GArray *
srt_mount_plan_new (const SrtMountFacts *facts, GError **error)
{
  g_autoptr (GArray) mounts = g_array_new (FALSE, FALSE, sizeof (SrtMount));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GPtrArray) seals = g_ptr_array_new ();
  g_autoptr (GHashTable) made = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) stops = list_stops (facts);
  Planner planner = { mounts, frames, seals, made };

  g_array_set_clear_func (mounts, mount_clear);
  mount_host (&planner, &facts->places[0]);

  for (guint i = 0; i < stops->len; i++)
    if (!plan_stop (&planner, &g_array_index (stops, Stop, i), error))
      return NULL;

  for (const char *const *path = facts->kernel_files; path != NULL && *path != NULL; path++)
    add (&planner, SRT_MOUNT_PROTECT, *path);
  if (facts->spoil_kernel_trees)
    {
      add (&planner, SRT_MOUNT_PIN, "/proc/sys");
      add (&planner, SRT_MOUNT_PIN, "/sys/kernel");
    }
  for (guint i = 0; i < seals->len; i++)
    add (&planner, SRT_MOUNT_SEAL, seals->pdata[i]);

  return g_steal_pointer (&mounts);
}

char *
srt_mount_plan_to_string (GArray *mounts)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < mounts->len; i++)
    {
      const SrtMount *mount = &g_array_index (mounts, SrtMount, i);
      g_autofree char *line =
          g_strconcat (mount->path, mount->source != NULL ? " -> " : NULL, mount->source, NULL);
      g_autofree char *shown = srt_printable (line);

      g_string_append_printf (text, "  %-9s %s\n", kind_names[mount->kind], shown);
    }

  return g_string_free (text, FALSE);
}
