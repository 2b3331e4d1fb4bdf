/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-protect.h"

void srt_protect_dot_git (Search *search, SrtPathNode *directory);
void srt_protect_if_bare (Search *search, SrtPathNode *directory);

/* Protects what the configuration in @file points to. */
void srt_protect_git_config (Search *search, SrtPathNode *file, SrtPathNode *working_tree);
