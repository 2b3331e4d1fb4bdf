/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The one way from a target to addresses that may be dialled: authorize the name, resolve it, and
 * check each address. A name that is refused is never looked up, so DNS carries nothing out. */

#include "proxy-route.h"

struct _ProxyRouting
{
  ProxyScope *scope;
  char *host;
  guint16 port;
  ProxyRouteFunc callback; /* NULL once abandoned, when @scope may be gone too */
  gpointer user_data;
};

static void
finish (ProxyRouting *self, const ProxyRoute *route, SrtDecision *denial, const GError *error)
{
  if (self->callback != NULL)
    self->callback (route, denial, error, self->user_data);
  g_free (self->host);
  g_free (self);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Sorted, because name servers rotate their answers. */
static char *
make_key (const char *target, GPtrArray *addresses)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < addresses->len; i++)
    g_ptr_array_add (words, g_inet_address_to_string (addresses->pdata[i]));
  g_ptr_array_sort (words, compare_strings);
  g_ptr_array_add (words, g_strdup (target));
  g_ptr_array_add (words, NULL);
  return g_strjoinv (" ", (char **) words->pdata);
}

static void
check_addresses (ProxyRouting *self, GPtrArray *addresses)
{
  g_autoptr (SrtPolicy) policy = srt_job_dup_policy (self->scope->job);
  g_autoptr (GPtrArray) passed = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (SrtDecision) denial = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *target = srt_host_format (self->host, self->port);

  for (guint i = 0; i < addresses->len; i++)
    {
      g_autoptr (SrtDecision) decision =
          srt_policy_check_address (policy, self->host, addresses->pdata[i], self->port);

      if (srt_decision_is_allowed (decision))
        g_ptr_array_add (passed, g_object_ref (addresses->pdata[i]));
      else if (denial == NULL)
        denial = g_steal_pointer (&decision);
    }

  if (passed->len > 0)
    {
      g_autofree char *key = make_key (target, passed);

      finish (self, &(ProxyRoute){ self->host, self->port, passed, key }, NULL, NULL);
      return;
    }
  if (denial != NULL)
    srt_job_report_violation (self->scope->job, SRT_VIOLATION_NETWORK_OUTBOUND, target, denial);
  else
    g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_HOST_NOT_FOUND, "the name has no address");
  finish (self, NULL, denial, error);
}

static void
on_resolved (GPtrArray *addresses, const GError *error, gpointer user_data)
{
  ProxyRouting *self = user_data;

  if (self->callback == NULL || addresses == NULL)
    finish (self, NULL, NULL, error);
  else
    check_addresses (self, addresses);
}

static void
on_authorized (GObject *job, GAsyncResult *result, gpointer user_data)
{
  ProxyRouting *self = user_data;
  g_autoptr (SrtDecision) decision = srt_job_authorize_finish (SRT_JOB (job), result);

  if (self->callback == NULL || !srt_decision_is_allowed (decision))
    finish (self, NULL, decision, NULL);
  else
    proxy_resolver_lookup (self->scope->resolver, self->host, on_resolved, self);
}

/* @host is canonical. The result is valid until @callback is called, on a later turn. */
ProxyRouting *
proxy_routing_start (ProxyScope *scope,
                     const char *host,
                     guint16 port,
                     ProxyRouteFunc callback,
                     gpointer user_data)
{
  ProxyRouting *self = g_new0 (ProxyRouting, 1);

  *self = (ProxyRouting){ scope, g_strdup (host), port, callback, user_data };
  srt_job_authorize_async (scope->job, host, port, srt_job_get_cancellable (scope->job),
                           on_authorized, self);
  return self;
}

void
proxy_routing_abandon (ProxyRouting *self)
{
  self->callback = NULL;
}
