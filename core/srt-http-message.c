/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-error.h"
#include "srt-request-private.h"

#include <string.h>

#define CHUNK_SIZE 65536

/* The most that a converter may leave unread while it waits for more, and the most that it may
 * make of one piece. */
#define MAX_HELD (1024 * 1024)
#define MAX_OUTPUT (16 * 1024 * 1024)

typedef struct
{
  GConverter *converter;
  gboolean keeps_length;
  gboolean finished;
  GByteArray *held;
} Stage;

/**
 * SrtHttpMessage:
 *
 * The headers and the body of an HTTP request or response, as a [iface@RequestFilter] sees them.
 *
 * The headers that frame a message or name its host belong to the network filter: `Host`,
 * `Content-Length`, `Transfer-Encoding`, `Connection` and `Upgrade`. An edit of one of those, or
 * one that is not valid HTTP, is not made and denies the request.
 */
struct _SrtHttpMessage
{
  GObject parent_instance;

  guint status;
  GPtrArray *headers; /* name, value, name, value... */
  GArray *stages;
  SrtEdits edits;
};

G_DEFINE_FINAL_TYPE (SrtHttpMessage, srt_http_message, G_TYPE_OBJECT)

static const char *const reserved_headers[] = { "Connection", "Content-Length", "Host",
                                                "Transfer-Encoding", "Upgrade" };

static void
stage_clear (gpointer data)
{
  Stage *stage = data;

  g_object_unref (stage->converter);
  g_byte_array_unref (stage->held);
}

static void
srt_http_message_finalize (GObject *object)
{
  SrtHttpMessage *self = SRT_HTTP_MESSAGE (object);

  g_ptr_array_unref (self->headers);
  g_array_unref (self->stages);

  G_OBJECT_CLASS (srt_http_message_parent_class)->finalize (object);
}

static void
srt_http_message_class_init (SrtHttpMessageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = srt_http_message_finalize;
}

static void
srt_http_message_init (SrtHttpMessage *self)
{
  self->headers = g_ptr_array_new_null_terminated (16, g_free, TRUE);
  self->stages = g_array_new (FALSE, FALSE, sizeof (Stage));
  g_array_set_clear_func (self->stages, stage_clear);
}

/**
 * srt_http_message_new:
 * @status: a response's status, or 0 for a request
 * @headers: (array zero-terminated=1): names and values, in turn
 *
 * Creates a message. This is for network filters, and for the tests of request filters.
 *
 * Returns: (transfer full): a new message
 */
SrtHttpMessage *
srt_http_message_new (guint status, const char *const *headers)
{
  SrtHttpMessage *self;

  g_return_val_if_fail (headers != NULL && g_strv_length ((char **) headers) % 2 == 0, NULL);

  self = g_object_new (SRT_TYPE_HTTP_MESSAGE, NULL);
  self->status = status;
  for (; *headers != NULL; headers++)
    g_ptr_array_add (self->headers, g_strdup (*headers));

  return self;
}

/* The copy shares the converters, so only one of the two may convert. */
SrtHttpMessage *
srt_http_message_copy (SrtHttpMessage *self)
{
  SrtHttpMessage *copy = srt_http_message_new (self->status, srt_http_message_get_headers (self));

  for (guint i = 0; i < self->stages->len; i++)
    {
      const Stage *stage = &g_array_index (self->stages, Stage, i);

      srt_http_message_add_converter (copy, stage->converter, stage->keeps_length);
    }

  return copy;
}

SrtEdits
srt_http_message_take_edits (SrtHttpMessage *self)
{
  SrtEdits edits = self->edits;

  self->edits = 0;
  return edits;
}

void
srt_http_message_mark_invalid (SrtHttpMessage *self)
{
  self->edits |= SRT_EDIT_INVALID;
}

/**
 * srt_http_message_get_status:
 * @self: a message
 *
 * Gets a response's status.
 *
 * Returns: the status, or 0 for a request
 */
guint
srt_http_message_get_status (SrtHttpMessage *self)
{
  g_return_val_if_fail (SRT_IS_HTTP_MESSAGE (self), 0);

  return self->status;
}

/**
 * srt_http_message_get_headers:
 * @self: a message
 *
 * Gets all headers, in order. A value need not be UTF-8.
 *
 * Returns: (transfer none) (array zero-terminated=1) (element-type filename): names and values, in
 *   turn; valid until the next edit
 */
const char *const *
srt_http_message_get_headers (SrtHttpMessage *self)
{
  g_return_val_if_fail (SRT_IS_HTTP_MESSAGE (self), NULL);

  return (const char *const *) self->headers->pdata;
}

/**
 * srt_http_message_get_header:
 * @self: a message
 * @name: a header's name, in any letter case
 *
 * Gets the first header of that name.
 *
 * Returns: (nullable) (type filename): its value, valid until the next edit
 */
const char *
srt_http_message_get_header (SrtHttpMessage *self, const char *name)
{
  g_return_val_if_fail (SRT_IS_HTTP_MESSAGE (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  for (guint i = 0; i < self->headers->len; i += 2)
    if (g_ascii_strcasecmp (self->headers->pdata[i], name) == 0)
      return self->headers->pdata[i + 1];

  return NULL;
}

static gboolean
accept_edit (SrtHttpMessage *self, const char *name, const char *value)
{
  gboolean valid =
      *name != '\0' &&
      name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~")] == '\0';

  for (gsize i = 0; i < G_N_ELEMENTS (reserved_headers); i++)
    valid &= g_ascii_strcasecmp (name, reserved_headers[i]) != 0;
  for (const char *c = value; c != NULL && *c != '\0'; c++)
    valid &= *c == '\t' || !g_ascii_iscntrl (*c);

  self->edits |= !valid ? SRT_EDIT_INVALID : value != NULL ? SRT_EDIT_SET_HEADER : 0;
  return valid;
}

/**
 * srt_http_message_set_header:
 * @self: a message
 * @name: a header's name
 * @value: (nullable) (type filename): its value, or %NULL to remove it
 *
 * Replaces every header of that name. Giving a value on a request that is not secure denies the
 * request, unless the settings have `allowPlaintextHeaderSet`.
 */
void
srt_http_message_set_header (SrtHttpMessage *self, const char *name, const char *value)
{
  g_autofree char *own_name = g_strdup (name);
  g_autofree char *own_value = g_strdup (value);

  g_return_if_fail (SRT_IS_HTTP_MESSAGE (self));
  g_return_if_fail (name != NULL);

  if (!accept_edit (self, name, value))
    return;

  for (guint i = self->headers->len; i > 0; i -= 2)
    if (g_ascii_strcasecmp (self->headers->pdata[i - 2], own_name) == 0)
      g_ptr_array_remove_range (self->headers, i - 2, 2);

  if (own_value != NULL)
    srt_http_message_add_header (self, own_name, own_value);
}

/**
 * srt_http_message_add_header:
 * @self: a message
 * @name: a header's name
 * @value: (type filename): its value
 *
 * As [method@HttpMessage.set_header], but others of that name stay.
 */
void
srt_http_message_add_header (SrtHttpMessage *self, const char *name, const char *value)
{
  g_return_if_fail (SRT_IS_HTTP_MESSAGE (self));
  g_return_if_fail (name != NULL && value != NULL);

  if (accept_edit (self, name, value))
    {
      g_ptr_array_add (self->headers, g_strdup (name));
      g_ptr_array_add (self->headers, g_strdup (value));
    }
}

/**
 * srt_http_message_add_converter:
 * @self: a message
 * @converter: gets the body as it streams, after the converters that were added before
 * @keeps_length: whether its output is always as long as its input
 *
 * Converts the body, if there is one. It arrives as it is sent, so mind `Content-Encoding`.
 * A converter may leave up to 1 MiB unread while it waits for more. An error cuts the message off.
 */
void
srt_http_message_add_converter (SrtHttpMessage *self, GConverter *converter, gboolean keeps_length)
{
  Stage stage;

  g_return_if_fail (SRT_IS_HTTP_MESSAGE (self));
  g_return_if_fail (G_IS_CONVERTER (converter));

  stage = (Stage){ g_object_ref (converter), keeps_length, FALSE, g_byte_array_new () };
  g_array_append_val (self->stages, stage);
}

/**
 * srt_http_message_has_converters:
 * @self: a message
 * @keep_length: (out) (optional): whether all of them promise to keep the length
 *
 * Tells a network filter whether the body must go through [method@HttpMessage.convert].
 *
 * Returns: whether there is a converter
 */
gboolean
srt_http_message_has_converters (SrtHttpMessage *self, gboolean *keep_length)
{
  gboolean all_keep = TRUE;

  g_return_val_if_fail (SRT_IS_HTTP_MESSAGE (self), FALSE);

  for (guint i = 0; i < self->stages->len; i++)
    all_keep &= g_array_index (self->stages, Stage, i).keeps_length != FALSE;
  if (keep_length != NULL)
    *keep_length = all_keep;

  return self->stages->len > 0;
}

static gboolean
fail (GError **error, const char *what)
{
  g_set_error (error, SRT_ERROR, SRT_ERROR_PLUGIN, "a filter's converter failed: %s", what);
  return FALSE;
}

/* Converts what @stage holds into @output. Without a flush, a stream of events could be delayed. */
static gboolean
run_stage (Stage *stage, GByteArray *output, gboolean at_end, GError **error)
{
  gsize used = 0, room = CHUNK_SIZE;
  GConverterResult result = G_CONVERTER_CONVERTED;

  while (!stage->finished && result != G_CONVERTER_FLUSHED)
    {
      g_autoptr (GError) local_error = NULL;
      gsize n_left = stage->held->len - used, n_read = 0, n_written = 0;
      guint length = output->len;

      if (length + room > MAX_OUTPUT)
        return fail (error, "it makes too much of too little");

      g_byte_array_set_size (output, length + room);
      result = g_converter_convert (stage->converter,
                                    n_left > 0 ? stage->held->data + used : (const guint8 *) "",
                                    n_left, output->data + length, room,
                                    at_end        ? G_CONVERTER_INPUT_AT_END
                                    : n_left == 0 ? G_CONVERTER_FLUSH
                                                  : G_CONVERTER_NO_FLAGS,
                                    &n_read, &n_written, &local_error);
      if (result == G_CONVERTER_ERROR)
        n_read = n_written = 0;
      g_byte_array_set_size (output, length + MIN (n_written, room));
      used += MIN (n_read, n_left);
      stage->finished = result == G_CONVERTER_FINISHED;

      if (g_error_matches (local_error, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
        room *= 2;
      else if (!at_end && (g_error_matches (local_error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ||
                           (result != G_CONVERTER_ERROR && n_read + n_written == 0)))
        break;
      else if (result == G_CONVERTER_ERROR)
        return fail (error, local_error != NULL ? local_error->message : "it gave no reason");
      else if (!stage->finished && at_end &&
               (n_read + n_written == 0 || result == G_CONVERTER_FLUSHED))
        return fail (error, "it does not finish");
    }

  g_byte_array_remove_range (stage->held, 0, used);
  if (stage->finished && stage->held->len > 0)
    return fail (error, "it finished before the body did");

  return stage->held->len <= MAX_HELD || fail (error, "it waits for too much");
}

/**
 * srt_http_message_convert: (skip)
 * @self: a message
 * @data: the next piece of the body, which is replaced by what the converters make of it
 * @at_end: whether it is the last
 * @error: return location for an error
 *
 * Passes a piece of the body through the converters. This is for network filters.
 *
 * Returns: %FALSE if the message must be cut off
 */
gboolean
srt_http_message_convert (SrtHttpMessage *self, GByteArray *data, gboolean at_end, GError **error)
{
  g_return_val_if_fail (SRT_IS_HTTP_MESSAGE (self), FALSE);
  g_return_val_if_fail (data != NULL, FALSE);

  for (guint i = 0; i < self->stages->len && (data->len > 0 || at_end); i++)
    {
      Stage *stage = &g_array_index (self->stages, Stage, i);

      g_byte_array_append (stage->held, data->data, data->len);
      g_byte_array_set_size (data, 0);
      if (!run_stage (stage, data, at_end, error))
        return FALSE;
    }

  return TRUE;
}
