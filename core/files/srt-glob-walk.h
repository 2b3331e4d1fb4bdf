/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-path-tree.h"

/* @path matches @rule or, with @obscured, is a directory that may hold matches and cannot be
 * listed. */
typedef void (*SrtGlobMatchFunc) (const SrtPathRule *rule,
                                  const char *path,
                                  gboolean obscured,
                                  gpointer user_data);

void srt_glob_walk (SrtPathNode *root,
                    const SrtPathRule *rules,
                    gsize n_rules,
                    SrtGlobMatchFunc func,
                    gpointer user_data);
