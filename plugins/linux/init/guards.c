/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "guards.h"
#include "srt-glob.h"
#include "util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define N_BUCKETS 16384

/* Deeper than this, a tree is refused rather than searched. */
#define MAX_DEPTH 128

static Guard root = { .name = "", .literal = true, .watch_fd = -1 };
static Guard *buckets[N_BUCKETS];

Guard *
guards_get_root (void)
{
  return &root;
}

static Guard **
bucket_for (const Guard *parent, const char *name, size_t length)
{
  size_t hash = (size_t) parent / sizeof *parent;

  for (size_t i = 0; i < length; i++)
    hash = hash * 33 + (unsigned char) name[i];

  return &buckets[hash % N_BUCKETS];
}

static Guard *
find_child (const Guard *parent, const char *name, size_t length, bool literal)
{
  Guard *guard = *bucket_for (parent, name, length);

  while (guard != NULL && (guard->parent != parent || guard->literal != literal ||
                           strncmp (guard->name, name, length) != 0 || guard->name[length] != '\0'))
    guard = guard->next_in_bucket;

  return guard;
}

static Guard *
ensure_child (Guard *parent, const char *pattern, bool verbatim)
{
  bool literal = verbatim || srt_glob_is_literal (pattern);
  Guard *guard = allocate (sizeof *guard + strcspn (pattern, "/") + 1);
  Guard **siblings = literal ? &parent->literals : &parent->patterns;
  char *name = (char *) (guard + 1);
  Guard *existing, **bucket;
  size_t length = 0;

  for (; *pattern != '\0' && *pattern != '/'; pattern++)
    {
      if (literal && !verbatim && pattern[0] == '\\' && pattern[1] != '\0' && pattern[1] != '/')
        pattern++;
      name[length++] = *pattern;
    }

  existing = find_child (parent, name, length, literal);
  if (existing != NULL)
    {
      free (guard);
      return existing;
    }

  bucket = bucket_for (parent, name, length);
  *guard = (Guard){ parent,        name, literal, .next = *siblings, .next_in_bucket = *bucket,
                    .watch_fd = -1 };
  *siblings = *bucket = guard;

  return guard;
}

void
guards_add (const char *pattern, SrtGuardKind kind)
{
  Guard *guard = &root;

  for (pattern++; *pattern != '\0'; pattern = srt_glob_next (pattern))
    guard = ensure_child (guard, pattern, false);

  if (guard->kind < kind)
    guard->kind = kind;
}

void
guards_add_socket_place (const char *path)
{
  Guard *guard = &root;

  for (path++; *path != '\0'; path = srt_glob_next (path))
    guard = ensure_child (guard, path, true);

  ensure_child (guard, "**", false)->allows_sockets = true;
}

static bool
is_globstar (const Guard *guard)
{
  return !guard->literal && srt_glob_is_globstar (guard->name);
}

/* Adds @guard, and any "**" after it, which may match nothing. */
static void
set_add (GuardSet *set, const Guard *guard)
{
  for (size_t i = 0; i < set->length; i++)
    if (set->items[i] == guard)
      return;

  set->items = grow (set->items, set->length, sizeof (const Guard *));
  set->items[set->length++] = guard;

  for (const Guard *child = guard->patterns; child != NULL; child = child->next)
    if (is_globstar (child))
      set_add (set, child);
}

/* @name ends at a slash or a NUL. */
GuardSet
guard_set_step (const GuardSet *set, const char *name)
{
  GuardSet next = { 0 };

  for (size_t i = 0; i < set->length; i++)
    {
      const Guard *guard = set->items[i];
      const Guard *child = find_child (guard, name, strcspn (name, "/"), true);

      if (child != NULL)
        set_add (&next, child);
      if (is_globstar (guard))
        set_add (&next, guard);

      for (child = guard->patterns; child != NULL; child = child->next)
        if (!is_globstar (child) && srt_glob_match_name (child->name, name))
          set_add (&next, child);
    }

  return next;
}

GuardSet
guard_set_for_directory (const char *path)
{
  GuardSet set = { 0 };

  set_add (&set, &root);
  for (path++; *path != '\0' && set.length > 0; path = srt_glob_next (path))
    {
      GuardSet next = guard_set_step (&set, path);

      guard_set_clear (&set);
      set = next;
    }

  return set;
}

void
guard_set_clear (GuardSet *set)
{
  free (set->items);
  *set = (GuardSet){ 0 };
}

bool
guard_set_allows_sockets (const GuardSet *set)
{
  for (size_t i = 0; i < set->length; i++)
    if (set->items[i]->allows_sockets)
      return true;

  return false;
}

bool
guard_set_protects (const GuardSet *set, mode_t type)
{
  for (size_t i = 0; i < set->length; i++)
    if (set->items[i]->kind > (S_ISDIR (type) ? SRT_GUARD_EXCEPT_DIRECTORY : SRT_GUARD_NONE))
      return true;

  return false;
}

bool
guard_set_refuses (const GuardSet *set, mode_t type)
{
  /* A link named as a guarded path's parent would choose what that path holds. Wildcards do not
   * count, or "**" would rule out every link. */
  for (size_t i = 0; S_ISLNK (type) && i < set->length; i++)
    if (set->items[i]->literal)
      return true;

  return guard_set_protects (set, type) || (S_ISSOCK (type) && guard_set_allows_sockets (set));
}

static bool
refuses_tree (const GuardSet *set, int parent_fd, const char *name, unsigned char type, int depth)
{
  const struct dirent *entry;
  bool refused = false;
  struct stat info = { .st_mode = DTTOIF (type) };
  DIR *directory;
  int fd;

  if (set->length == 0)
    return false;
  if (type == DT_UNKNOWN && fstatat (parent_fd, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
    return errno != ENOENT;
  if (guard_set_refuses (set, info.st_mode))
    return true;
  if (!S_ISDIR (info.st_mode))
    return false;

  fd = depth < MAX_DEPTH ? openat (parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
  directory = fd >= 0 ? fdopendir (fd) : NULL;
  if (directory == NULL)
    {
      close_fd (&fd);
      return true;
    }

  for (errno = 0; !refused && (entry = readdir (directory)) != NULL; errno = 0)
    {
      autoset GuardSet below = guard_set_step (set, entry->d_name);

      refused = !is_dot_or_dot_dot (entry->d_name) &&
                refuses_tree (&below, fd, entry->d_name, entry->d_type, depth + 1);
    }

  refused |= errno != 0;
  closedir (directory);
  return refused;
}

bool
guard_set_refuses_tree (const GuardSet *set, int directory_fd, const char *name)
{
  return refuses_tree (set, directory_fd, name, DT_UNKNOWN, 0);
}
