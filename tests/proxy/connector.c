/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs in the sandbox. For each byte on descriptor 3, it connects to the proxy and sends the socket
 * back, so that a test can play the client byte by byte. */

#include <gio/gio.h>
#include <unistd.h>

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GUri) proxy = g_uri_parse (g_getenv ("HTTP_PROXY"), G_URI_FLAGS_NONE, NULL);
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string (g_uri_get_host (proxy), g_uri_get_port (proxy));
  g_autoptr (GSocket) control = g_socket_new_from_fd (3, NULL);
  g_autoptr (GSocketConnection) test = g_socket_connection_factory_create_connection (control);
  char byte;

  while (g_socket_receive (control, &byte, 1, NULL, NULL) == 1)
    {
      g_autoptr (GSocket) socket =
          g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);

      g_socket_connect (socket, address, NULL, &error);
      g_assert_no_error (error);
      g_unix_connection_send_fd (G_UNIX_CONNECTION (test), g_socket_get_fd (socket), NULL, &error);
      g_assert_no_error (error);
    }
  return 0;
}
