/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-options.h"

typedef struct _SrtLesson SrtLesson;

SrtLesson *srt_lesson_new (SrtPolicy *policy);
void srt_lesson_add (SrtLesson *self, SrtViolation *violation);
gboolean srt_lesson_print (SrtLesson *self, const SrtOptions *options, GError **error);
void srt_lesson_free (SrtLesson *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtLesson, srt_lesson_free)
