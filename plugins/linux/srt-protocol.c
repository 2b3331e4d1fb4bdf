/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compiled into both ends, so it uses libc only. */

#include "srt-protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define HEADER_SIZE offsetof (SrtMessage, text)

typedef union
{
  struct cmsghdr header;
  char bytes[CMSG_SPACE (sizeof (int))];
} OneDescriptor;

bool
srt_message_send (int socket_fd,
                  SrtMessageType type,
                  int32_t value,
                  const char *text,
                  int fd,
                  int flags)
{
  uint32_t header[] = { type, (uint32_t) value };
  size_t length = text != NULL ? strnlen (text, sizeof (SrtMessage) - HEADER_SIZE - 1) : 0;
  struct iovec parts[] = { { header, sizeof header }, { (char *) text, length } };
  struct msghdr packet = { .msg_iov = parts, .msg_iovlen = 2 };
  OneDescriptor control = { .bytes = { 0 } };

  if (fd >= 0)
    {
      packet.msg_control = &control;
      packet.msg_controllen = sizeof control;
      control.header.cmsg_level = SOL_SOCKET;
      control.header.cmsg_type = SCM_RIGHTS;
      control.header.cmsg_len = CMSG_LEN (sizeof fd);
      memcpy (CMSG_DATA (&control.header), &fd, sizeof fd);
    }

  return TEMP_FAILURE_RETRY (sendmsg (socket_fd, &packet, flags | MSG_NOSIGNAL)) >= 0;
}

int
srt_message_receive (int socket_fd, SrtMessage *message, int *fd, int flags)
{
  OneDescriptor control = { .bytes = { 0 } };
  struct iovec part = { message, sizeof *message - 1 };

  /* Without the padding of CMSG_SPACE, into which the kernel would put a second descriptor. */
  struct msghdr packet = { .msg_iov = &part,
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = CMSG_LEN (sizeof *fd) };
  ssize_t length;

  /* A peer that closed with messages unread gives one reset, ahead of what it had sent. */
  do
    length = recvmsg (socket_fd, &packet, flags | MSG_CMSG_CLOEXEC);
  while (length < 0 && (errno == EINTR || errno == ECONNRESET));

  *fd = -1;
  if (length < 0)
    return -1;
  if (packet.msg_controllen >= CMSG_LEN (sizeof *fd) && control.header.cmsg_type == SCM_RIGHTS)
    memcpy (fd, CMSG_DATA (&control.header), sizeof *fd);

  if ((size_t) length >= HEADER_SIZE && (packet.msg_flags & MSG_TRUNC) == 0)
    {
      ((char *) message)[length] = '\0';
      return 1;
    }

  if (*fd >= 0)
    close (*fd);
  *fd = -1;
  errno = EPROTO;

  return length == 0 ? 0 : -1;
}
