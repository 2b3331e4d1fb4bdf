/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#if !defined(SRT_INSIDE) && !defined(SRT_COMPILATION)
#error "Only <sandbox-runtime.h> can be included directly."
#endif

#include "srt-version.h"

G_BEGIN_DECLS

#define SRT_ERROR (srt_error_quark ())

/**
 * SrtError:
 * @SRT_ERROR_FAILED: no other code fits
 * @SRT_ERROR_SETTINGS: the settings cannot be read, or are not valid
 * @SRT_ERROR_INVALID_HOST: the text is neither a host name nor an address
 * @SRT_ERROR_PLUGIN: a plugin is missing or unusable
 * @SRT_ERROR_NOT_SUPPORTED: this machine cannot enforce the policy
 *
 * Error codes. Messages name the cause and the fix, and are fit to show to a user.
 */
typedef enum
{
  SRT_ERROR_FAILED,
  SRT_ERROR_SETTINGS,
  SRT_ERROR_INVALID_HOST,
  SRT_ERROR_PLUGIN,
  SRT_ERROR_NOT_SUPPORTED,
} SrtError;

SRT_AVAILABLE_IN_ALL
GQuark srt_error_quark (void);

G_END_DECLS
