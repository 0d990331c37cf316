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

/* Host memory that pending transfers will write. Loops queue the same range many times. */
struct awaited_range {
  const char *start, *end;
  size_t transfers;
  struct awaited_range *next;
};

/* Queues are never freed, because entries of other queues may refer to them. */
struct queue {
  struct entry *first, *last;
  uint64_t added, finished;
  unsigned polls;
  bool busy;
  struct queue *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct queue *newest_queue;
static struct awaited_range *awaited_ranges;
static enum { LATE, LATEST, EAGER } mode;
static bool exiting;

/* Work that nobody waited for is dropped at exit: it could write to frames that are gone. */
static void note_exit(void) { exiting = true; }

void queues_start(void) {
  const char *name = getenv("OFFSMITH_DEVICE_QUEUES");
  if (!name || strcmp(name, "late") == 0) {
    mode = LATE;
  } else if (strcmp(name, "latest") == 0) {
    mode = LATEST;
  } else if (strcmp(name, "eager") == 0) {
    mode = EAGER;
  } else {
    errno = EINVAL;
    device_fault("use OFFSMITH_DEVICE_QUEUES, which must be late, latest or eager");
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

static void count_host_write(const struct operation *operation, int change) {
  if (operation->kind != TRANSFER || operation->transfer.copy != copy_to_host) return;
  const char *start = operation->transfer.to, *end = start + operation->transfer.size;
  struct awaited_range **link = &awaited_ranges;
  while (*link && ((*link)->start != start || (*link)->end != end)) link = &(*link)->next;
  if (!*link) {
    *link = allocate_record(sizeof **link);
    **link = (struct awaited_range){start, end};
  }
  struct awaited_range *range = *link;
  range->transfers += change;
  if (range->transfers == 0) {
    *link = range->next;
    free(range);
  }
}

/* GCC lets the source of a `firstprivate` value die before an asynchronous launch has read it.
   That one bug would spoil most programs that use queues, so only the latest mode shows it. The
   late mode reads the host at once, unless a pending transfer has yet to write there. */
bool queues_may_read_now(const void *host, size_t size) {
  if (mode != LATE) return false;
  const char *start = host, *end = start + size;
  pthread_mutex_lock(&lock);
  struct awaited_range *range = awaited_ranges;
  while (range && (range->end <= start || end <= range->start)) range = range->next;
  pthread_mutex_unlock(&lock);
  return !range;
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

    pthread_mutex_lock(&lock);
    count_host_write(&entry->operation, -1);
    free(entry);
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
  memory_free(operation->scratch);
}

void queue_add(struct queue *queue, struct operation operation) {
  struct entry *entry = allocate_record(sizeof *entry);
  entry->operation = operation;
  pthread_mutex_lock(&lock);
  *(queue->first ? &queue->last->next : &queue->first) = entry;
  queue->last = entry;
  count_host_write(&operation, 1);
  uint64_t count = ++queue->added;
  pthread_mutex_unlock(&lock);
  if (mode == EAGER) run_until(queue, count);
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

/* A program may poll until the queue is empty, so asking must make progress in the end. Not at
   once, though: GCC 12 asks before every wait, even one that is itself asynchronous. */
bool queue_poll(struct queue *queue) {
  enum { PATIENCE = 8 };
  pthread_mutex_lock(&lock);
  bool refuse = queue->finished < queue->added && ++queue->polls % PATIENCE != 0;
  pthread_mutex_unlock(&lock);
  if (!refuse) queue_finish(queue);
  return !refuse;
}

/* Late queues keep the memory of all pending work, which a real device would have released. */
void queues_make_room(size_t size) {
  if (memory_in_use() + size <= memory_capacity() / 4) return;
  pthread_mutex_lock(&lock);
  struct queue *queue = newest_queue;
  pthread_mutex_unlock(&lock);
  for (; queue; queue = queue->older) queue_finish(queue);
}
