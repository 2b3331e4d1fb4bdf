/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies between two sockets. g_io_stream_splice_async() would end both ways when one ends. */

#include "srt-relay.h"

typedef struct
{
  SrtJob *job;
  GSocketConnection *outside;
  GSocketConnection *inside;
} Relay;

static void
relay_clear (gpointer data)
{
  Relay *self = data;

  g_object_unref (self->outside);
  g_object_unref (self->inside);
  g_object_unref (self->job);
}

static void
shut_down (GSocketConnection *connection, gboolean both_ways)
{
  g_socket_shutdown (g_socket_connection_get_socket (connection), both_ways, TRUE, NULL);
}

/* A failure here must not cut off an answer that is still on its way out. */
static void
on_copied_in (GObject *output, GAsyncResult *result, gpointer data)
{
  Relay *self = data;

  g_output_stream_splice_finish (G_OUTPUT_STREAM (output), result, NULL);
  shut_down (self->inside, FALSE);
  g_rc_box_release_full (self, relay_clear);
}

static void
on_copied_out (GObject *output, GAsyncResult *result, gpointer data)
{
  Relay *self = data;
  gboolean failed = g_output_stream_splice_finish (G_OUTPUT_STREAM (output), result, NULL) < 0;

  shut_down (self->outside, failed);
  if (failed)
    shut_down (self->inside, TRUE);

  srt_job_release (self->job);
  g_rc_box_release_full (self, relay_clear);
}

static void
copy (Relay *self, GSocketConnection *from, GSocketConnection *to, GAsyncReadyCallback callback)
{
  g_output_stream_splice_async (g_io_stream_get_output_stream (G_IO_STREAM (to)),
                                g_io_stream_get_input_stream (G_IO_STREAM (from)),
                                G_OUTPUT_STREAM_SPLICE_NONE, G_PRIORITY_DEFAULT,
                                srt_job_get_cancellable (self->job), callback, self);
}

void
srt_relay_start (SrtJob *job, GSocket *outside, GSocket *inside)
{
  Relay *self = g_rc_box_new (Relay);

  self->job = g_object_ref (job);
  self->outside = g_socket_connection_factory_create_connection (outside);
  self->inside = g_socket_connection_factory_create_connection (inside);

  srt_job_hold (job);
  copy (g_rc_box_acquire (self), self->outside, self->inside, on_copied_in);
  copy (self, self->inside, self->outside, on_copied_out);
}
