/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-error.h"

/**
 * srt_error_quark:
 *
 * Gets the domain of [error@Error].
 *
 * Returns: the error domain
 */
G_DEFINE_QUARK (srt - error - quark, srt_error)
