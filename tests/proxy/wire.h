/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets a test play both the client in the sandbox and the server outside, in one thread. */

#pragma once

#include "harness.h"

#include <gio/gio.h>

#define BYTES(literal) (literal), sizeof (literal) - 1

typedef struct
{
  Fixture *f;
  Child *srt;
  GSocketConnection *control;
  GSocket *listener;
} Wire;

/* Starts srt, which allows allowed.test, and listens on port 80 there. */
Wire *wire_new (Fixture *f);
/* Lets the command end, and checks that srt did so cleanly. */
void wire_stop (Wire *self);
void wire_free (Wire *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Wire, wire_free)

GSocket *wire_connect (Wire *self);
GSocket *wire_accept (Wire *self);
void wire_expect_no_connection (Wire *self);

void send_bytes (GSocket *socket, const char *data, gsize size);
void send_text (GSocket *socket, const char *text);
void expect_bytes (GSocket *socket, const char *data, gsize size);
void expect_text (GSocket *socket, const char *text);
/* Reads a head, and checks that it has these lines and no other, in any order. */
void expect_head (GSocket *socket, const char *head);
/* Reads to the end, which must be orderly. */
char *read_rest (GSocket *socket);
void expect_end (GSocket *socket);
void expect_reset (GSocket *socket);
