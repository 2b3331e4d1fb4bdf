/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "srt-host-set.h"

typedef struct
{
  SrtHostSet *allowed;
  SrtHostSet *denied;
  SrtHostSet *denied_resolved;
  SrtHostSet *inspected;      /* the hosts of the rules on requests */
  SrtHostSet *partly_allowed; /* of those, the ones in an allow list */
  GPtrArray *requests;        /* SrtRequestRule */
  SrtHostSet *not_terminated;
  GHashTable *reasons; /* canonical pattern to text */
} SrtNetworkRules;

void srt_network_rules_init (SrtNetworkRules *self);
void srt_network_rules_clear (SrtNetworkRules *self);
void srt_network_rules_allow_local_port (SrtNetworkRules *self, guint16 port, const SrtRule *rule);
SrtDecision *
srt_network_rules_check_connect (const SrtNetworkRules *self, const char *host, guint16 port);
SrtDecision *srt_network_rules_check_address (const SrtNetworkRules *self,
                                              const char *host,
                                              const SrtAddress *address,
                                              guint16 port);
