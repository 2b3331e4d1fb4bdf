/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies between two sockets. g_io_stream_splice_async() would end both ways when one ends. */

#include "srt-relay.h"

typedef struct
{
  GSocketConnection *ends[2];
} Relay;

static void
relay_clear (gpointer data)
{
  Relay *self = data;

  g_object_unref (self->ends[0]);
  g_object_unref (self->ends[1]);
}

static void
on_copied (GObject *output, GAsyncResult *result, gpointer data)
{
  Relay *self = data;
  gboolean failed = g_output_stream_splice_finish (G_OUTPUT_STREAM (output), result, NULL) < 0;

  for (gsize i = 0; i < G_N_ELEMENTS (self->ends); i++)
    if (failed || G_OBJECT (g_io_stream_get_output_stream (G_IO_STREAM (self->ends[i]))) == output)
      g_socket_shutdown (g_socket_connection_get_socket (self->ends[i]), failed, TRUE, NULL);

  g_rc_box_release_full (self, relay_clear);
}

void
srt_relay_start (GSocket *first, GSocket *second, GCancellable *cancellable)
{
  Relay *self = g_rc_box_new (Relay);

  self->ends[0] = g_socket_connection_factory_create_connection (first);
  self->ends[1] = g_socket_connection_factory_create_connection (second);

  for (gsize i = 0; i < G_N_ELEMENTS (self->ends); i++)
    g_output_stream_splice_async (g_io_stream_get_output_stream (G_IO_STREAM (self->ends[i])),
                                  g_io_stream_get_input_stream (G_IO_STREAM (self->ends[1 - i])),
                                  G_OUTPUT_STREAM_SPLICE_NONE, G_PRIORITY_DEFAULT, cancellable,
                                  on_copied, i == 0 ? g_rc_box_acquire (self) : self);
}
