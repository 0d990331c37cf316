/* Prints the device's process id, and then ends in the way that the argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *kill_host(void *unused) {
  usleep(50000);
  raise(SIGKILL);
  return NULL;
}

int main(int count, char **arguments) {
  int device, how = arguments[1][0];
#pragma omp target map(from : device)
  device = getpid();
  printf("%d\n", device);

  pthread_t thread;
  if (how == 'k') pthread_create(&thread, NULL, kill_host, NULL);
#pragma omp target
  {
    if (how == 'a') abort();
    if (how == 'e') exit(7);
    while (how == 'k') pause();
  }
}
