/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

void srt_relay_start (GSocket *first, GSocket *second, GCancellable *cancellable);
