/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-linux-backend.h"
#include "srt-linux-violations.h"

GObject *
srt_plugin_create (SrtPlugin *plugin, GType interface_type, GError **error)
{
  g_autofree char *init_path = srt_plugin_build_filename (plugin, "srt-init");

  if (interface_type == SRT_TYPE_VIOLATION_SOURCE)
    return g_object_new (SRT_TYPE_LINUX_VIOLATIONS, NULL);

  return G_OBJECT (srt_linux_backend_new (init_path));
}
