/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* ssh's ProxyCommand: joins standard input and output to @host and @port through the proxy.
 * Returns the exit status. */
int tunnel_run (const char *host, const char *port);
