/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define SSH_PORT 22

void ssh_write_refusal (const char *text, GByteArray *out);
