/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What differs among platforms in finding and opening shared objects. */

#include "srt-error.h"
#include "srt-module-private.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gmodule.h>
#include <string.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#ifdef __ELF__
#include <link.h>
#endif

#ifdef __APPLE__
#define MODULE_SUFFIX ".dylib"
#else
#define MODULE_SUFFIX "." G_MODULE_SUFFIX
#endif

/* Everything installed is found from here, so that a prefix can be moved. */
char *
srt_module_get_library_directory (void)
{
  static const char anchor;
  g_autofree char *directory = NULL;
  g_autofree char *real = NULL;
  Dl_info info;

  if (dladdr (&anchor, &info) == 0)
    g_return_val_if_reached (NULL);

  directory = g_path_get_dirname (info.dli_fname);
  real = realpath (directory, NULL);

  return real != NULL ? g_steal_pointer (&real) : g_canonicalize_filename (directory, NULL);
}

char *
srt_module_build_filename (const char *directory, const char *name)
{
  return g_strconcat (directory, G_DIR_SEPARATOR_S "lib", name, MODULE_SUFFIX, NULL);
}

static gboolean
is_whole (int fd)
{
  struct stat info;

  if (fstat (fd, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size == 0)
    return FALSE;

#ifdef __ELF__
  struct
  {
    ElfW (Ehdr) header;
    ElfW (Phdr) segments[32];
  } start = { 0 };

  if (pread (fd, &start, sizeof start, 0) != sizeof start ||
      memcmp (start.header.e_ident, ELFMAG, SELFMAG) != 0)
    return FALSE;

  /* Linkers put the table of segments straight after the header. */
  for (guint i = 0; start.header.e_phoff == sizeof start.header &&
                    i < MIN (start.header.e_phnum, G_N_ELEMENTS (start.segments));
       i++)
    if (start.segments[i].p_offset + start.segments[i].p_filesz > (guint64) info.st_size)
      return FALSE;
#endif

  return TRUE;
}

/* Checks, without loading it, that a module is there and whole. The dynamic linker maps a file
 * that was cut short, and the process dies of SIGBUS. */
gboolean
srt_module_check (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  gboolean whole;

  if (fd < 0)
    {
      g_set_error (error, SRT_ERROR, SRT_ERROR_PLUGIN, "cannot open %s: %s", path,
                   g_strerror (errno));
      return FALSE;
    }

  whole = is_whole (fd);
  close (fd);
  if (!whole)
    g_set_error (error, SRT_ERROR, SRT_ERROR_PLUGIN, "%s is cut short, or is not a module", path);

  return whole;
}

/* The module stays loaded for good, since the types that it registers cannot be taken back. */
gpointer
srt_module_load_symbol (const char *path, const char *symbol, GError **error)
{
  g_autoptr (GError) local_error = NULL;
  gpointer address = NULL;
  GModule *module;

  if (!srt_module_check (path, error))
    return NULL;

  module = g_module_open_full (path, G_MODULE_BIND_LOCAL, &local_error);
  if (module == NULL)
    {
      g_set_error_literal (error, SRT_ERROR, SRT_ERROR_PLUGIN, local_error->message);
      return NULL;
    }

  g_module_make_resident (module);
  if (!g_module_symbol (module, symbol, &address) || address == NULL)
    g_set_error (error, SRT_ERROR, SRT_ERROR_PLUGIN, "%s does not export the symbol %s", path,
                 symbol);

  return address;
}
