/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-plugin-registry.h"

SrtPlugin *srt_plugin_new (const char *manifest_path, gboolean installed);
void srt_plugin_disable (SrtPlugin *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean srt_plugin_provides (SrtPlugin *self, GType interface_type);
gpointer srt_plugin_instantiate (SrtPlugin *self, GType interface_type, GError **error);
gboolean srt_plugin_check_settings (SrtPlugin *self, GVariant *settings, GError **error);
gboolean srt_plugin_name_is_bundled (const char *name);
void srt_plugin_list_files (SrtPlugin *self, GPtrArray *paths);

SrtPlugin *srt_plugin_registry_find (SrtPluginRegistry *self, const char *name, GError **error);
SrtPlugin *
srt_plugin_registry_find_backend (SrtPluginRegistry *self, const char *name, GError **error);
void srt_plugin_registry_list_own_files (SrtPluginRegistry *self, GPtrArray *paths);
