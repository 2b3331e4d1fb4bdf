/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What integration tests share: they run the real srt, in a scratch directory, against servers
 * of their own.
 *
 *   static void
 *   test_allowed_host (Fixture *f)
 *   {
 *     g_autoptr (Server) server = server_new_http (SERVER_ADDRESS, 80, NULL);
 *
 *     write_settings (f, "{'network': {'allowedDomains': ['allowed.test']}}");
 *     run_srt (f, "curl", "-sS", "http://allowed.test/");
 *     assert_output (f, "hello\n");
 *   }
 *
 *   int
 *   main (int argc, char **argv)
 *   {
 *     harness_init (argc, argv);
 *     harness_enter_network ();
 *     harness_add ("/proxy/allowed-host", test_allowed_host);
 *     return g_test_run ();
 *   }
 */

#pragma once

#include "access.h"
#include "fixture.h"
#include "isolation.h"
#include "server.h"
