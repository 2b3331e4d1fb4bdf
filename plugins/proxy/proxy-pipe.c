/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* splice() needs a pipe between two sockets. One is borrowed only while it holds bytes, so an idle
 * tunnel has none. */

#include "proxy-pipe.h"

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Together an eighth of what Linux lets one user have before it shrinks all their new pipes. */
#define MAX_PIPES 8
#define PIPE_SIZE (1 << 20)

struct _ProxyPipe
{
  ProxyPipePool *pool;
  int fds[2];
  gsize size;
};

static ProxyPipe *
borrow (ProxyPipePool *pool)
{
  ProxyPipe *self;

  if (pool->idle != NULL)
    {
      self = pool->idle->data;
      pool->idle = g_slist_delete_link (pool->idle, pool->idle);
      return self;
    }
  if (pool->n_open == MAX_PIPES)
    return NULL;

  self = g_new0 (ProxyPipe, 1);
  if (pipe2 (self->fds, O_CLOEXEC | O_NONBLOCK) != 0)
    {
      g_free (self);
      return NULL;
    }
  if (fcntl (self->fds[0], F_SETPIPE_SZ, PIPE_SIZE) < 0)
    g_debug ("A pipe keeps its default size: %s", g_strerror (errno));
  self->pool = pool;
  pool->n_open++;
  return self;
}

static void
give_back (ProxyPipe *self)
{
  self->pool->idle = g_slist_prepend (self->pool->idle, self);
}

/* Returns a pipe with bytes from @from. Without one, and unless @failed is set, the caller should
 * try an ordinary read: splice() also gives nothing at TCP's urgent mark. */
ProxyPipe *
proxy_pipe_fill (ProxyPipePool *pool, GSocket *from, gboolean *failed)
{
  ProxyPipe *self = borrow (pool);
  gssize size;

  if (self == NULL)
    return NULL;
  size = splice (g_socket_get_fd (from), NULL, self->fds[1], NULL, PIPE_SIZE, SPLICE_F_NONBLOCK);
  if (size > 0)
    {
      self->size = (gsize) size;
      return self;
    }
  *failed = size < 0 && (errno == ECONNRESET || errno == ETIMEDOUT || errno == EHOSTUNREACH);
  give_back (self);
  return NULL;
}

/* Sends what @to accepts, and clears @self once it is empty. Returns FALSE if @to is broken. */
gboolean
proxy_pipe_drain (ProxyPipe **self, GSocket *to)
{
  gssize size =
      splice ((*self)->fds[0], NULL, g_socket_get_fd (to), NULL, (*self)->size, SPLICE_F_NONBLOCK);

  if (size < 0)
    return errno == EAGAIN || errno == EINTR;
  (*self)->size -= (gsize) size;
  if ((*self)->size == 0)
    g_clear_pointer (self, give_back);
  return TRUE;
}

void
proxy_pipe_free (ProxyPipe *self)
{
  self->pool->n_open--;
  close (self->fds[0]);
  close (self->fds[1]);
  g_free (self);
}

#else

ProxyPipe *
proxy_pipe_fill (ProxyPipePool *pool, GSocket *from, gboolean *failed)
{
  return NULL;
}

gboolean
proxy_pipe_drain (ProxyPipe **self, GSocket *to)
{
  g_return_val_if_reached (FALSE);
}

void
proxy_pipe_free (ProxyPipe *self)
{
  g_return_if_reached ();
}

#endif

void
proxy_pipe_pool_clear (ProxyPipePool *pool)
{
  g_clear_slist (&pool->idle, (GDestroyNotify) proxy_pipe_free);
}
