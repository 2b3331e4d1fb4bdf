/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded into srt, this makes the look-up of slow.test last for ever. */

#include <dlfcn.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

int
getaddrinfo (const char *name,
             const char *service,
             const struct addrinfo *req,
             struct addrinfo **pai)
{
  __typeof__ (getaddrinfo) *real;

  if (name != NULL && strcmp (name, "slow.test") == 0)
    for (;;)
      pause ();

  *(void **) &real = dlsym (RTLD_NEXT, "getaddrinfo");
  return real (name, service, req, pai);
}
