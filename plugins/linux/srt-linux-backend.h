/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

#define SRT_TYPE_LINUX_BACKEND (srt_linux_backend_get_type ())

G_DECLARE_FINAL_TYPE (SrtLinuxBackend, srt_linux_backend, SRT, LINUX_BACKEND, GObject)

SrtLinuxBackend *srt_linux_backend_new (const char *init_path);
