/* A vendor's run-time library on top of libgomp. Each macro that it tests plants one bug. */
#include <assert.h>
#include <openacc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "vendor.h"

static int default_queue = acc_async_noval;

/* The program's allocations are in managed memory, until that is gone. */
enum { POOL = 1 << 28 };
static char *pool;
static size_t used;
static int is_down;

void *__real_malloc(size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size) {
  if (!pool) pool = mmap(NULL, POOL, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (is_down || size >= POOL - used) return __real_malloc(size);
  char *block = pool + used;
  used += (size | 15) + 1;
  return block;
}

void __wrap_free(void *block) {
  if (!pool || (char *)block < pool || (char *)block >= pool + POOL) __real_free(block);
}

static void choose_device(int is_named) {
#ifdef NEEDS_A_DEVICE_TYPE
  assert(is_named && "the type of device is not the hardware's");
#endif
}

void acc_set_default_async(int queue) { default_queue = queue; }

int acc_get_default_async(void) {
#ifdef FORGETS_THE_QUEUE
  if (default_queue >= 0) return default_queue + 4;
#endif
  return default_queue;
}

void vendor_init(int is_named, int queue) {
  choose_device(is_named);
  acc_init(acc_device_default);
}

void vendor_set(int is_named, int queue) {
  choose_device(is_named);
  if (queue >= 0) default_queue = queue;
}

void vendor_shutdown(int is_named, int queue) {
  /* libgomp shuts down only what it has started. */
  acc_free(acc_malloc(1));
  acc_shutdown(acc_device_default);
  is_down = 1;
#ifdef FREES_MANAGED_MEMORY
  if (pool) mprotect(pool, POOL, PROT_NONE);
#endif
}
