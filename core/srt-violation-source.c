/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-violation-source.h"

/**
 * SrtViolationSource:
 *
 * Reports what the operating system refused to a command.
 *
 * A sandbox takes its source from the plugin that provides its backend.
 */
G_DEFINE_INTERFACE (SrtViolationSource, srt_violation_source, G_TYPE_OBJECT)

static void
srt_violation_source_default_init (SrtViolationSourceInterface *iface)
{
}
