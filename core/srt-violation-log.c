/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-violation-private.h"

#define CAPACITY 1000

/**
 * SrtViolationLog:
 *
 * A [iface@Gio.ListModel] of a sandbox's latest thousand violations, oldest first.
 *
 * It changes only in the main context that made the sandbox.
 */
struct _SrtViolationLog
{
  GObject parent_instance;

  GPtrArray *violations;
  guint64 total;
};

static GType
get_item_type (GListModel *model)
{
  return SRT_TYPE_VIOLATION;
}

static guint
get_n_items (GListModel *model)
{
  return ((SrtViolationLog *) model)->violations->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *violations = ((SrtViolationLog *) model)->violations;

  return position < violations->len ? g_object_ref (violations->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtViolationLog,
                               srt_violation_log,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
srt_violation_log_finalize (GObject *object)
{
  g_ptr_array_unref (SRT_VIOLATION_LOG (object)->violations);

  G_OBJECT_CLASS (srt_violation_log_parent_class)->finalize (object);
}

static void
srt_violation_log_class_init (SrtViolationLogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = srt_violation_log_finalize;
}

static void
srt_violation_log_init (SrtViolationLog *self)
{
  self->violations = g_ptr_array_new_with_free_func (g_object_unref);
}

void
srt_violation_log_append (SrtViolationLog *self, SrtViolation *violation)
{
  if (self->violations->len == CAPACITY)
    {
      g_ptr_array_remove_index (self->violations, 0);
      g_list_model_items_changed (G_LIST_MODEL (self), 0, 1, 0);
    }

  self->total++;
  g_ptr_array_add (self->violations, g_object_ref (violation));
  g_list_model_items_changed (G_LIST_MODEL (self), self->violations->len - 1, 0, 1);
}

void
srt_violation_log_count_lost (SrtViolationLog *self, guint64 n_lost)
{
  self->total += n_lost;
}

/**
 * srt_violation_log_get_total:
 * @self: a log
 *
 * Counts all violations so far, with those that a flood has pushed out.
 *
 * Returns: the count
 */
guint64
srt_violation_log_get_total (SrtViolationLog *self)
{
  g_return_val_if_fail (SRT_IS_VIOLATION_LOG (self), 0);

  return self->total;
}

/**
 * srt_violation_log_lookup:
 * @self: a log
 * @command_id: a command's whole id
 *
 * Finds the violations of one command.
 *
 * Returns: (transfer full) (element-type SrtViolation): the violations, oldest first
 */
GPtrArray *
srt_violation_log_lookup (SrtViolationLog *self, const char *command_id)
{
  GPtrArray *found;

  g_return_val_if_fail (SRT_IS_VIOLATION_LOG (self), NULL);
  g_return_val_if_fail (command_id != NULL, NULL);

  found = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < self->violations->len; i++)
    if (g_str_equal (srt_violation_get_command_id (self->violations->pdata[i]), command_id))
      g_ptr_array_add (found, g_object_ref (self->violations->pdata[i]));

  return found;
}
