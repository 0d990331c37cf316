/* Whole messages over a socket between the two processes, with a descriptor attached if wanted. */
#include "device.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union attachment {
  struct cmsghdr header;
  char space[CMSG_SPACE(sizeof(int))];
};

bool channel_send(int channel, const void *message, size_t size, int attached) {
  struct iovec bytes = {(void *)message, size};
  struct msghdr packet = {.msg_iov = &bytes, .msg_iovlen = 1};
  union attachment attachment = {.space = {0}};
  if (attached != NOTHING_ATTACHED) {
    attachment.header.cmsg_len = CMSG_LEN(sizeof attached);
    attachment.header.cmsg_level = SOL_SOCKET;
    attachment.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&attachment.header), &attached, sizeof attached);
    packet.msg_control = &attachment;
    packet.msg_controllen = sizeof attachment;
  }
  while (sendmsg(channel, &packet, MSG_NOSIGNAL) < 0) {
    if (errno == EPIPE || errno == ECONNRESET) return false;
    if (errno != EINTR) device_fault("send a message");
  }
  return true;
}

bool channel_receive(int channel, void *message, size_t size, int *attached) {
  struct iovec bytes = {message, size};
  union attachment attachment;
  struct msghdr packet = {.msg_iov = &bytes,
                          .msg_iovlen = 1,
                          .msg_control = &attachment,
                          .msg_controllen = sizeof attachment};
  ssize_t received;
  while ((received = recvmsg(channel, &packet, MSG_CMSG_CLOEXEC)) < 0) {
    if (errno == ECONNRESET) return false;
    if (errno != EINTR) device_fault("receive a message");
  }
  if (received > 0 && attached) {
    errno = EMFILE;
    if (!CMSG_FIRSTHDR(&packet)) device_fault("receive a channel");
    memcpy(attached, CMSG_DATA(&attachment.header), sizeof *attached);
  }
  return received > 0;
}
