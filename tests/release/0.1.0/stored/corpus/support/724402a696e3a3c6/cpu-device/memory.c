/* Device memory: one mapping that both processes share. The host sees it at another address than
   the device does, so host code that follows a device pointer faults, as it does with a GPU.
   The bookkeeping is in the host's heap, out of reach of a region that overruns its data. */
#include "device.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* The alignment of every block, and the least gap of poison behind it. */
  GRAIN = 256,
  /* A freed block rests until this much of its size class is free, so that a stale pointer finds
     poison and not the same variable mapped again. */
  RESTING_BYTES = 128 << 10,
  SMALLEST_CAPACITY = 64 << 20,
  CLASSES_PER_DOUBLING = 4,
  CLASSES = 48 * CLASSES_PER_DOUBLING,
};

struct block {
  size_t offset, size;
  unsigned class;
  bool in_use;
  struct block *next_free;
};

static struct free_list {
  struct block *oldest, *newest;
  size_t bytes;
} free_lists[CLASSES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *device_view, *host_view;
static size_t capacity, frontier = GRAIN, bytes_in_use;
static void *blocks_by_offset;

void memory_create(void) {
  /* Pages cost nothing until they are used. Less is tried where address space is rationed. */
  size_t page = sysconf(_SC_PAGESIZE);
  for (size_t pages = sysconf(_SC_PHYS_PAGES) / 2;; pages /= 2) {
    capacity = pages * page;
    if (capacity < SMALLEST_CAPACITY) device_fault("map device memory");
    device_view = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (device_view != MAP_FAILED) break;
  }
  /* An old size of zero asks for a second view of the same pages. One view will do without. */
  host_view = mremap(device_view, 0, capacity, MREMAP_MAYMOVE);
  if (host_view == MAP_FAILED) host_view = device_view;
}

void memory_keep_host_view(void) {
  if (host_view != device_view) mprotect(device_view, capacity, PROT_NONE);
}

void memory_keep_device_view(void) {
  if (host_view != device_view) mprotect(host_view, capacity, PROT_NONE);
}

void *memory_window(const void *address, size_t size) {
  size_t offset = (uintptr_t)address - (uintptr_t)device_view;
  return offset < capacity && size <= capacity - offset ? host_view + offset : NULL;
}

size_t memory_capacity(void) { return capacity; }

size_t memory_in_use(void) {
  pthread_mutex_lock(&lock);
  size_t bytes = bytes_in_use;
  pthread_mutex_unlock(&lock);
  return bytes;
}

static size_t class_bytes(unsigned class) {
  size_t grains = CLASSES_PER_DOUBLING + class % CLASSES_PER_DOUBLING;
  return (grains << class / CLASSES_PER_DOUBLING) * GRAIN;
}

static int by_offset(const void *left, const void *right) {
  const struct block *a = left, *b = right;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static struct block *reuse_block(unsigned class) {
  struct free_list *list = &free_lists[class];
  struct block *block = list->oldest;
  if (block) {
    list->oldest = block->next_free;
    list->bytes -= class_bytes(class);
  }
  return block;
}

static struct block *new_block(unsigned class) {
  if (class_bytes(class) > capacity - frontier) return NULL;
  struct block *block = allocate_record(sizeof *block);
  block->offset = frontier;
  block->class = class;
  frontier += class_bytes(class);
  if (!tsearch(block, &blocks_by_offset, by_offset)) device_fault("allocate host memory");
  return block;
}

static struct block *take_block(unsigned class) {
  struct block *block = free_lists[class].bytes >= RESTING_BYTES ? NULL : new_block(class);
  for (; !block && class < CLASSES; class++) block = reuse_block(class);
  return block;
}

void *memory_allocate(size_t size) {
  if (size > capacity) return NULL;
  unsigned class = 0;
  while (class_bytes(class) < size + GRAIN) class++;

  pthread_mutex_lock(&lock);
  struct block *block = take_block(class);
  if (block) {
    block->size = size;
    block->in_use = true;
    bytes_in_use += size;
  }
  pthread_mutex_unlock(&lock);

  if (!block) return NULL;
  memset(host_view + block->offset, POISON, size + GRAIN);
  return device_view + block->offset;
}

void *memory_for_own_use(size_t size) {
  void *block = memory_allocate(size);
  if (!block) {
    errno = ENOMEM;
    device_fault("allocate device memory");
  }
  return block;
}

bool memory_free(void *address) {
  if (!address) return true;
  struct block key = {.offset = (uintptr_t)address - (uintptr_t)device_view};

  pthread_mutex_lock(&lock);
  struct block **found = tfind(&key, &blocks_by_offset, by_offset);
  struct block *block = found && (*found)->in_use ? *found : NULL;
  if (block) {
    memset(host_view + block->offset, POISON, block->size);
    block->in_use = false;
    block->next_free = NULL;
    bytes_in_use -= block->size;

    struct free_list *list = &free_lists[block->class];
    *(list->oldest ? &list->newest->next_free : &list->oldest) = block;
    list->newest = block;
    list->bytes += class_bytes(block->class);
  }
  pthread_mutex_unlock(&lock);
  return block != NULL;
}
