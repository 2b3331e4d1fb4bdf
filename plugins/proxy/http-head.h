/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define HTTP_HEAD_MAX_SIZE 65536
#define HTTP_HEAD_MAX_FIELDS 256

/* An error's code is the status that answers it. */
#define HTTP_ERROR (http_error_quark ())

typedef struct
{
  const char *name;
  const char *value;
} HttpField;

/* All of a message that comes before its body. */
typedef struct
{
  const char *method; /* requests only */
  const char *target;
  guint status; /* responses only */
  const char *reason;
  guint minor_version;
  GArray *fields;
  GStringChunk *strings;
} HttpHead;

GQuark http_error_quark (void);
gboolean http_fail (GError **error, int status, const char *message);

const char *http_status_get_phrase (guint status);
gboolean http_field_is_protected (const char *name);

HttpHead *http_head_new_response (guint status, const char *reason);
void http_head_free (HttpHead *self);

/* These return the number of bytes that the head took, 0 if it is not complete yet, or -1. */
gssize http_head_parse_request (const guint8 *data, gsize size, HttpHead **head, GError **error);
gssize http_head_parse_response (const guint8 *data, gsize size, HttpHead **head, GError **error);

guint http_head_find (const HttpHead *self, const char *name, const char **last_value);
gboolean http_head_has_token (const HttpHead *self, const char *name, const char *token);
gboolean http_head_is_persistent (const HttpHead *self);
void http_head_add (HttpHead *self, const char *name, const char *value);
void http_head_set (HttpHead *self, const char *name, const char *value);
void http_head_remove (HttpHead *self, const char *name);
void http_head_remove_hop_by_hop (HttpHead *self, gboolean keep_upgrade);
void http_head_write (const HttpHead *self, GByteArray *out);

static inline HttpField *
http_head_field (const HttpHead *self, guint index)
{
  return &g_array_index (self->fields, HttpField, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HttpHead, http_head_free)
