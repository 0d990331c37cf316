/* The host's end: forks the device process, hands it requests, and shares its fate. */
#include "device.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A connection to one thread of the device process. Each request in flight has its own, so
   regions of different host threads run side by side and may wait for each other. */
struct worker {
  int channel;
  struct worker *next_idle;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *idle_workers;

/* Taken and never released by the one thread that collects the device process. */
static pthread_mutex_t ending = PTHREAD_MUTEX_INITIALIZER;
static pid_t host, device;
static int control;

static void connect_pair(int ends[2]) {
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) device_fault("open a channel");
}

void fork_device(const struct program *program) {
  int ends[2];
  connect_pair(ends);
  fflush(NULL); /* or both processes would write what is buffered */
  host = getpid();
  device = fork();
  if (device < 0) device_fault("fork");
  if (device == 0) {
    close(ends[0]);
    memory_keep_device_view();
    hide_host_memory(program->stack_top);
    serve(ends[1]);
  }
  close(ends[1]);
  control = ends[0];
  memory_keep_host_view();
}

static bool collect_device(int *status) {
  while (waitpid(device, status, 0) < 0)
    if (errno != EINTR) return false;
  return true;
}

/* After a normal exit nothing is left, not even a zombie. After any other end of the host, the
   device process sees its control channel close. */
__attribute__((destructor)) static void stop_device(void) {
  if (device <= 0 || getpid() != host) return;
  pthread_mutex_lock(&ending);
  shutdown(control, SHUT_RDWR);
  collect_device(NULL);
}

/* Ends the host as the device process ended, so that a crash, an abort and a STOP stay distinct.
   Exit handlers are skipped: this thread may hold locks of libgomp that they need. */
__attribute__((noreturn)) static void follow_device(void) {
  pthread_mutex_lock(&ending);
  int status;
  if (!collect_device(&status)) device_fault("learn how the device process ended");
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));

  int fatal = WTERMSIG(status);
  dprintf(STDERR_FILENO, "%s on the device\n", strsignal(fatal));
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, fatal);
  signal(fatal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, NULL);
  raise(fatal);
  _exit(128 + fatal);
}

static struct worker *take_worker(void) {
  pthread_mutex_lock(&idle_lock);
  struct worker *worker = idle_workers;
  if (worker) idle_workers = worker->next_idle;
  pthread_mutex_unlock(&idle_lock);
  if (worker) return worker;

  int ends[2];
  connect_pair(ends);
  if (!channel_send(control, "", 1, ends[1])) follow_device();
  close(ends[1]);
  worker = allocate_record(sizeof *worker);
  worker->channel = ends[0];
  return worker;
}

void perform(const struct request *request) {
  /* What the host has printed comes before what the region prints, and survives its crash. */
  fflush(stdout);

  struct worker *worker = take_worker();
  char done;
  if (!channel_send(worker->channel, request, sizeof *request, NOTHING_ATTACHED) ||
      !channel_receive(worker->channel, &done, 1, NULL))
    follow_device();

  pthread_mutex_lock(&idle_lock);
  worker->next_idle = idle_workers;
  idle_workers = worker;
  pthread_mutex_unlock(&idle_lock);
}
