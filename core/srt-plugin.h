/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-version.h"

#include <gmodule.h>

G_BEGIN_DECLS

#define SRT_TYPE_PLUGIN (srt_plugin_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (SrtPlugin, srt_plugin, SRT, PLUGIN, GObject)

SRT_AVAILABLE_IN_ALL
const char *srt_plugin_get_name (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
const char *srt_plugin_get_description (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
const char *srt_plugin_get_manifest_path (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
const char *const *srt_plugin_get_provides (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
const char *srt_plugin_get_backend_name (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
gboolean srt_plugin_is_bundled (SrtPlugin *self);
SRT_AVAILABLE_IN_ALL
gboolean srt_plugin_load (SrtPlugin *self, GError **error);
SRT_AVAILABLE_IN_ALL
char *srt_plugin_build_filename (SrtPlugin *self, const char *name);
SRT_AVAILABLE_IN_ALL
gpointer
srt_plugin_load_companion (SrtPlugin *self, const char *module, const char *symbol, GError **error);

#ifndef __GI_SCANNER__
/* The one symbol that a plugin's module exports. It returns a new object that implements
 * @interface_type, which is one of those in the manifest's Provides. */
G_MODULE_EXPORT GObject *
srt_plugin_create (SrtPlugin *plugin, GType interface_type, GError **error);
#endif

G_END_DECLS
