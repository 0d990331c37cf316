/* The device process: one thread per channel runs what the host sends. */
#include "device.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

bool on_device;

/* Present when the program uses Fortran's run-time library. A null unit means all units. */
void _gfortran_flush_i4(int *unit) __attribute__((weak));

static void carry_out(struct request *request) {
  switch (request->action) {
  case RUN_OPENMP:
    /* libgomp's own fallback gives the region a fresh initial thread with the launch's limits,
       and discards them afterwards. With nothing to map, it passes the data on as it is. */
    GOMP_target_ext(RUN_IN_PLACE, request->body, 0, request->data, NULL, NULL, 0, NULL,
                    request->options);
    break;
  case RUN_OPENACC:
    request->body(request->data);
    break;
  case COPY:
    /* A declared constant may be updated with its own value, but its page is read-only. */
    if (memcmp(request->data, request->source, request->size) != 0)
      memmove(request->data, request->source, request->size);
    return;
  }
  fflush(stdout);
  if (_gfortran_flush_i4) _gfortran_flush_i4(NULL);
}

static void *work(void *argument) {
  int channel = (intptr_t)argument;
  struct request request;
  while (channel_receive(channel, &request, sizeof request, NULL)) {
    carry_out(&request);
    if (!channel_send(channel, "", 1, NOTHING_ATTACHED)) break;
  }
  return NULL;
}

/* Private arrays live on the stack, which must hold whatever the host's would. The C library's
   default falls to 2 MiB when the limit is lifted. This also covers the threads of teams. */
static void use_large_stacks(void) {
  const rlim_t least = 256 << 20, most = 1 << 30;
  struct rlimit stack, address_space;
  if (getrlimit(RLIMIT_STACK, &stack) || getrlimit(RLIMIT_AS, &address_space))
    device_fault("read the resource limits");
  if (address_space.rlim_cur != RLIM_INFINITY) return;

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  rlim_t size = stack.rlim_cur < least ? least : stack.rlim_cur > most ? most : stack.rlim_cur;
  pthread_attr_setstacksize(&attributes, size);
  if ((errno = pthread_setattr_default_np(&attributes))) device_fault("set the stack size");
}

void serve(int control) {
  on_device = true;
  use_large_stacks();

  /* This thread never runs a region, so it notices the host's end even if a region hangs. */
  char byte;
  int channel;
  while (channel_receive(control, &byte, 1, &channel)) {
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, work, (void *)(intptr_t)channel)))
      device_fault("start a device thread");
  }
  _exit(0);
}
