/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* Gives up every capability for good, for this process and all that it runs. */
void privileges_drop (void);
