/* OpenACC's asynchronous queues. Late queues do nothing until something waits for them, and then
   only what that wait covers; eager queues do everything at once. Either way the work happens on
   the host thread that asks, so a program behaves the same in every run. */
#include "device.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct entry {
  struct operation operation;
  struct entry *next;
};

/* Queues are never freed, because entries of other queues may refer to them. */
struct queue {
  struct entry *first, *last;
  uint64_t added, finished;
  bool busy;
  struct queue *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct queue *newest_queue;
static bool eager, exiting;

/* Work that nobody waited for is dropped at exit: it could write to frames that are gone. */
static void note_exit(void) { exiting = true; }

void queues_start(void) {
  const char *mode = getenv("OFFSMITH_DEVICE_QUEUES");
  eager = mode && strcmp(mode, "eager") == 0;
  if (mode && !eager && strcmp(mode, "late") != 0) {
    errno = EINVAL;
    device_fault("use OFFSMITH_DEVICE_QUEUES, which must be late or eager");
  }
  /* Handlers run in reverse order, so this precedes the one with which libgomp closes devices. */
  atexit(note_exit);
}

struct queue *queue_create(void) {
  struct queue *queue = allocate_record(sizeof *queue);
  pthread_mutex_lock(&lock);
  queue->older = newest_queue;
  newest_queue = queue;
  pthread_mutex_unlock(&lock);
  return queue;
}

/* A wait only ever refers to operations added before it, so this cannot deadlock. */
static void run_until(struct queue *queue, uint64_t count) {
  pthread_mutex_lock(&lock);
  while (queue->finished < count) {
    if (queue->busy) {
      pthread_cond_wait(&progress, &lock);
      continue;
    }
    struct entry *entry = queue->first;
    queue->first = entry->next;
    queue->busy = true;
    pthread_mutex_unlock(&lock);

    operation_run(&entry->operation);
    free(entry);

    pthread_mutex_lock(&lock);
    queue->busy = false;
    queue->finished++;
    pthread_cond_broadcast(&progress);
  }
  pthread_mutex_unlock(&lock);
}

void operation_run(const struct operation *operation) {
  switch (operation->kind) {
  case LAUNCH:
    perform(&(struct request){
        .action = RUN_OPENACC, .body = operation->launch.body, .data = operation->launch.data});
    if (operation->launch.owns_data) memory_free(operation->launch.data);
    break;
  case TRANSFER:
    operation->transfer.copy(operation->transfer.to, operation->transfer.from,
                             operation->transfer.size);
    break;
  case CALL_BACK:
    operation->call_back.function(operation->call_back.argument);
    break;
  case AWAIT:
    run_until(operation->await.queue, operation->await.count);
    break;
  }
}

void queue_add(struct queue *queue, struct operation operation) {
  struct entry *entry = allocate_record(sizeof *entry);
  entry->operation = operation;
  pthread_mutex_lock(&lock);
  *(queue->first ? &queue->last->next : &queue->first) = entry;
  queue->last = entry;
  uint64_t count = ++queue->added;
  pthread_mutex_unlock(&lock);
  if (eager) run_until(queue, count);
}

static uint64_t added_so_far(struct queue *queue) {
  pthread_mutex_lock(&lock);
  uint64_t count = queue->added;
  pthread_mutex_unlock(&lock);
  return count;
}

void queue_order(struct queue *first, struct queue *second) {
  queue_add(second, (struct operation){.kind = AWAIT, .await = {first, added_so_far(first)}});
}

void queue_finish(struct queue *queue) {
  if (!exiting) run_until(queue, added_so_far(queue));
}

void queues_finish_all(void) {
  pthread_mutex_lock(&lock);
  struct queue *queue = newest_queue;
  pthread_mutex_unlock(&lock);
  for (; queue; queue = queue->older) queue_finish(queue);
}
