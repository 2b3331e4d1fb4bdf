/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-plugin.h"

G_BEGIN_DECLS

#define SRT_TYPE_PLUGIN_REGISTRY (srt_plugin_registry_get_type ())

SRT_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (SrtPluginRegistry, srt_plugin_registry, SRT, PLUGIN_REGISTRY, GObject)

SRT_AVAILABLE_IN_ALL
SrtPluginRegistry *srt_plugin_registry_new (void);

G_END_DECLS
