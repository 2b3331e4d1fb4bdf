/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-command.h"

SrtCommand *srt_command_copy (SrtCommand *self);
