/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A request filter that adds its plugin's name to $ORDER. The name "unfinished" costs it a hook. */

#include <sandbox-runtime.h>
#include <stdio.h>

G_DECLARE_FINAL_TYPE (MockFilter, mock_filter, MOCK, FILTER, GObject)

struct _MockFilter
{
  GObject parent_instance;
  char *name;
};

static gboolean
prepare (SrtRequestFilter *filter, SrtJob *job, GError **error)
{
  const char *before = g_environ_getenv ((char **) srt_job_get_environ (job), "ORDER");
  g_autofree char *after =
      g_strconcat (before != NULL ? before : "", MOCK_FILTER (filter)->name, NULL);

  srt_job_setenv (job, "ORDER", after);
  return TRUE;
}

static void
never_answer (SrtRequestFilter *filter,
              SrtJob *job,
              SrtRequest *request,
              GCancellable *cancellable,
              GAsyncReadyCallback callback,
              gpointer user_data)
{
}

static void
request_filter_init (SrtRequestFilterInterface *iface)
{
  iface->prepare = prepare;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (MockFilter,
                               mock_filter,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (SRT_TYPE_REQUEST_FILTER, request_filter_init))

static void
mock_filter_finalize (GObject *object)
{
  g_free (MOCK_FILTER (object)->name);
  G_OBJECT_CLASS (mock_filter_parent_class)->finalize (object);
}

static void
mock_filter_class_init (MockFilterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mock_filter_finalize;
}

static void
mock_filter_init (MockFilter *self)
{
}

__attribute__ ((constructor)) static void
announce (void)
{
  fputs ("the mock filter is loaded\n", stderr);
}

GObject *
srt_plugin_create (SrtPlugin *plugin, GType interface_type, GError **error)
{
  MockFilter *self = g_object_new (mock_filter_get_type (), NULL);

  self->name = g_strdup (srt_plugin_get_name (plugin));
  if (g_str_equal (self->name, "unfinished"))
    SRT_REQUEST_FILTER_GET_IFACE (SRT_REQUEST_FILTER (self))->check_request_async = never_answer;

  return G_OBJECT (self);
}
