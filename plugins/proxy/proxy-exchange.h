/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-duplex.h"
#include "proxy-scope.h"

/* One HTTP request and its response. */
typedef struct _ProxyExchange ProxyExchange;

typedef enum
{
  PROXY_EXCHANGE_RUNNING,
  PROXY_EXCHANGE_KEEP,  /* finished; another request may follow */
  PROXY_EXCHANGE_CLOSE, /* finished; nothing may follow */
  PROXY_EXCHANGE_UPGRADED,
  PROXY_EXCHANGE_DENIED,      /* by a filter; no response has begun */
  PROXY_EXCHANGE_BAD_REQUEST, /* with an error; no response has begun */
  PROXY_EXCHANGE_NO_RESPONSE, /* likewise */
  PROXY_EXCHANGE_BROKEN,      /* the response is cut short, and the client has to notice */
} ProxyExchangeStatus;

ProxyExchange *proxy_exchange_new (ProxyScope *scope,
                                   ProxyStream *client,
                                   HttpRequest *request,
                                   const ProxyRoute *route,
                                   ProxySpare *spare);
ProxyExchangeStatus proxy_exchange_advance (ProxyExchange *self, GError **error);
SrtDecision *proxy_exchange_get_denial (ProxyExchange *self);
ProxyStream *proxy_exchange_steal_server (ProxyExchange *self);
void proxy_exchange_free (ProxyExchange *self);
