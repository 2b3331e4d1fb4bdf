/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* All of 192.0.2.0/24 and 2001:db8:1::/64 is delivered locally, yet belongs to no interface, so
 * srt takes a server there for a remote one. */
#define SERVER_ADDRESS "192.0.2.10"
#define OTHER_ADDRESS "192.0.2.20"
#define SERVER_ADDRESS6 "2001:db8:1::10"

/* Moves the test program into network and mount namespaces of its own, as the same user. Call it
 * once, before any thread starts. Nothing outside can be reached from then on, any port can be
 * bound, the only interface is the loopback, and these are the only names:
 *
 *   localhost                                    127.0.0.1, ::1
 *   allowed.test, sub.allowed.test, denied.test  SERVER_ADDRESS
 *   other.test                                   OTHER_ADDRESS
 *   six.test                                     SERVER_ADDRESS6
 */
void harness_enter_network (void);

/* The rest need harness_enter_network(), and last until the program ends. */

gboolean harness_has_ipv6 (void);
/* Adds a line to the private /etc/hosts. @names are separated by spaces. */
void harness_add_host (const char *address, const char *names);
/* Assigns @address to an interface, which makes it one of this host's own. */
void harness_add_own_address (const char *address);
/* Delivers one more range locally. */
void harness_add_local_range (const char *address, guint prefix_length);
