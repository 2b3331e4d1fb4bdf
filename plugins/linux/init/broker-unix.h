/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "caller.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct
{
  union
  {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char bytes[sizeof (struct sockaddr_storage) + 1]; /* the last stays zero */
  };
  socklen_t length;
} Address;

/* Copies the address of a bind() or a connect(). Returns 0 or an errno. */
int address_read (Address *address, const Caller *caller);

int broker_handle_bind (Caller *caller, SrtPlanFlags flags);

/* If @address is a path, decides on the socket that it leads to. On success, which is 0, it then
 * names that very inode, from /proc, for as long as *@path_fd is open. */
int broker_vet_unix_address (Caller *caller, Address *address, int *path_fd, SrtPlanFlags flags);
