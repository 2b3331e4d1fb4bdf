/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-bwrap.h"
#include "srt-network.h"
#include "srt-terminal.h"

void
srt_supervision_begin (SrtJob *job, SrtBwrap *bwrap, SrtTerminal *terminal, SrtNetwork *network);
void srt_supervision_send_signal (SrtJob *job, int signal_number);
void srt_supervision_force_exit (SrtJob *job);
