/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

typedef struct _SrtPublisher SrtPublisher;

SrtPublisher *srt_publisher_new (SrtJob *job, GError **error);
void srt_publisher_start (SrtPublisher *self, int control_fd);
void srt_publisher_take_socket (SrtPublisher *self, int fd);
void srt_publisher_free (SrtPublisher *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SrtPublisher, srt_publisher_free)
