/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The request filter that applies network.allowRead, allowWrite, denyRead and denyWrite. */

#include "request-rules.h"

struct _SrtProxyRequestRules
{
  GObject parent_instance;
};

/* The policy is fetched each time, because an update may have replaced it. */
static SrtDecision *
check_request (SrtRequestFilter *filter, SrtJob *job, SrtRequest *request, GError **error)
{
  g_autoptr (SrtPolicy) policy = srt_job_dup_policy (job);

  return srt_policy_check_request (policy, request);
}

static void
request_filter_init (SrtRequestFilterInterface *iface)
{
  iface->check_request = check_request;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SrtProxyRequestRules,
                               proxy_request_rules,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (SRT_TYPE_REQUEST_FILTER, request_filter_init))

static void
proxy_request_rules_class_init (SrtProxyRequestRulesClass *klass)
{
}

static void
proxy_request_rules_init (SrtProxyRequestRules *self)
{
}
