/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The precedence of the network lists. Hosts are canonical here. */

#include "srt-network-rules.h"

#include "srt-host.h"
#include "srt-request-rules.h"

#define ALLOW_KEY "network.allowedDomains"
#define LOCAL_PORTS_KEY "network.allowLocalPorts"

static const char *const local_hosts[] = { "localhost", "127.0.0.1", "::1", NULL };

void
srt_network_rules_init (SrtNetworkRules *self)
{
  self->allowed = srt_host_set_new ();
  self->denied = srt_host_set_new ();
  self->denied_resolved = srt_host_set_new ();
  self->inspected = srt_host_set_new ();
  self->partly_allowed = srt_host_set_new ();
  self->requests = g_ptr_array_new_with_free_func (srt_request_rule_free);
  self->not_terminated = srt_host_set_new ();
  self->reasons = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

void
srt_network_rules_clear (SrtNetworkRules *self)
{
  g_clear_pointer (&self->allowed, srt_host_set_free);
  g_clear_pointer (&self->denied, srt_host_set_free);
  g_clear_pointer (&self->denied_resolved, srt_host_set_free);
  g_clear_pointer (&self->inspected, srt_host_set_free);
  g_clear_pointer (&self->partly_allowed, srt_host_set_free);
  g_clear_pointer (&self->requests, g_ptr_array_unref);
  g_clear_pointer (&self->not_terminated, srt_host_set_free);
  g_clear_pointer (&self->reasons, g_hash_table_unref);
}

void
srt_network_rules_allow_local_port (SrtNetworkRules *self, guint16 port, const SrtRule *rule)
{
  for (const char *const *host = local_hosts; *host != NULL; host++)
    {
      g_autofree char *entry = srt_host_format (*host, port);
      g_auto (SrtHostPattern) pattern = { 0 };

      if (srt_host_pattern_parse (&pattern, entry, FALSE, NULL))
        srt_host_set_add (self->allowed, &pattern, rule);
    }
}

/* A deny also covers the IPv6 forms of an IPv4 address. An allow covers only what it names. */
static const SrtHostRule *
match_denied_address (SrtHostSet *set, const SrtAddress *address, guint16 port)
{
  const SrtHostRule *rule = srt_host_set_match_address (set, address, port);
  SrtAddress embedded;

  if (rule == NULL && srt_address_get_embedded (address, &embedded))
    rule = srt_host_set_match_address (set, &embedded, port);

  return rule;
}

static SrtDecision *
deny (const SrtNetworkRules *self, const SrtHostRule *rule, const char *fallback)
{
  const char *reason = g_hash_table_lookup (self->reasons, rule->pattern);

  return srt_decision_new_for_rule (FALSE, &rule->rule, reason != NULL ? reason : fallback);
}

static gboolean
is_localhost (const char *host)
{
  return g_str_equal (host, "localhost") || g_str_has_suffix (host, ".localhost");
}

static const SrtHostRule *
match_allowed_name (const SrtNetworkRules *self, const char *host, guint16 port)
{
  const SrtHostRule *rule = srt_host_set_match_name (self->allowed, host, port);

  return rule != NULL ? rule : srt_host_set_match_name (self->partly_allowed, host, port);
}

/* A name that resolves to a partly allowed address would get past that address's rules. */
static const SrtHostRule *
match_allowed_address (const SrtNetworkRules *self,
                       const SrtAddress *address,
                       guint16 port,
                       gboolean is_literal)
{
  const SrtHostRule *rule = srt_host_set_match_address (self->allowed, address, port);

  return rule != NULL || !is_literal
             ? rule
             : srt_host_set_match_address (self->partly_allowed, address, port);
}

static const SrtHostRule *
match_allowed_star (const SrtNetworkRules *self, guint16 port)
{
  const SrtHostRule *rule = srt_host_set_match_star (self->allowed, port);

  return rule != NULL ? rule : srt_host_set_match_star (self->partly_allowed, port);
}

/* Whether @host leads to loopback with nothing but "*" to allow it. */
static gboolean
is_unnamed_localhost (const SrtNetworkRules *self, const char *host, guint16 port)
{
  return is_localhost (host) && match_allowed_star (self, port) != NULL &&
         match_allowed_name (self, host, port) == NULL;
}

static SrtDecision *
deny_unnamed (const char *host, guint16 port, const char *reason)
{
  g_autofree char *entry = srt_host_format (host, port);

  return srt_decision_new_unlisted (ALLOW_KEY, entry, reason);
}

SrtDecision *
srt_network_rules_check_address (const SrtNetworkRules *self,
                                 const char *host,
                                 const SrtAddress *address,
                                 guint16 port)
{
  g_autofree char *text = srt_address_to_string (address);
  g_autofree char *reason = NULL;
  gboolean is_literal = g_str_equal (host, text);
  const char *verb = is_literal ? "is" : "resolves to";
  const SrtHostRule *allowed = match_allowed_address (self, address, port, is_literal);
  const SrtHostRule *denied = match_denied_address (self->denied, address, port);
  const char *special;

  if (denied == NULL && !(is_literal && allowed != NULL))
    denied = match_denied_address (self->denied_resolved, address, port);
  if (denied != NULL)
    {
      reason = g_strdup_printf ("host %s %s, a denied address", verb, text);
      return deny (self, denied, reason);
    }
  if (allowed != NULL)
    return srt_decision_new_for_rule (TRUE, &allowed->rule, NULL);

  special = srt_address_describe_special (address);
  if (special == NULL || (srt_address_is_loopback (address) && is_localhost (host) &&
                          !is_unnamed_localhost (self, host, port)))
    return srt_decision_new_allow ();

  reason = g_strdup_printf ("host %s %s, %s", verb, text, special);
  return deny_unnamed (text, port, reason);
}

static SrtDecision *
deny_local (guint16 port, const char *reason)
{
  g_autofree char *remedy = g_strdup_printf ("add %u to " LOCAL_PORTS_KEY, port);

  return srt_decision_new_full (FALSE, LOCAL_PORTS_KEY, reason, remedy);
}

static SrtDecision *
check_star (const SrtNetworkRules *self, const char *host, const SrtAddress *address, guint16 port)
{
  const SrtHostRule *star = match_allowed_star (self, port);

  if (g_strv_contains (local_hosts, host))
    return deny_local (port, star != NULL ? "\"*\" does not cover this machine"
                                          : "host is not on the allow list");
  if (star == NULL)
    {
      g_autofree char *entry = g_strdup_printf (strchr (host, ':') != NULL ? "[%s]" : "%s", host);

      return srt_decision_new_unlisted (ALLOW_KEY, entry, "host is not on the allow list");
    }
  if (is_localhost (host))
    return deny_unnamed (host, port, "\"*\" does not cover this machine");
  if (address != NULL)
    {
      g_autoptr (SrtDecision) decision =
          srt_network_rules_check_address (self, host, address, port);

      if (!srt_decision_is_allowed (decision))
        return g_steal_pointer (&decision);
    }

  return srt_decision_new_for_rule (TRUE, &star->rule, NULL);
}

SrtDecision *
srt_network_rules_check_connect (const SrtNetworkRules *self, const char *host, guint16 port)
{
  SrtAddress address;
  gboolean is_address = srt_address_parse (&address, host);
  const SrtHostRule *rule = is_address ? match_denied_address (self->denied, &address, port)
                                       : srt_host_set_match_name (self->denied, host, port);

  if (rule == NULL)
    rule = srt_host_set_match_star (self->denied, port);
  if (rule != NULL)
    return deny (self, rule, "host is on the deny list");

  rule = is_address ? match_allowed_address (self, &address, port, TRUE)
                    : match_allowed_name (self, host, port);
  if (rule != NULL)
    return srt_decision_new_for_rule (TRUE, &rule->rule, NULL);

  return check_star (self, host, is_address ? &address : NULL, port);
}
