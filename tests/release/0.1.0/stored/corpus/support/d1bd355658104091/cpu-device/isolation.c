/* Makes a host pointer useless in the device process, for reading too. Each step is a best
   effort: if one fails, a bug may be missed, but no correct program is harmed.

   Static data is left alone. Device code has rightful uses for parts of it that nothing marks
   (locks of named critical sections, type tables, the C library's streams), and it keeps its
   values from before `main` in any case. */
#include "device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void hide_stack(char *stack_top) {
  uintptr_t page = sysconf(_SC_PAGESIZE);
  char *highest_page = (char *)(((uintptr_t)stack_top & -page) - page);
  *(volatile char *)highest_page = 0; /* the stack must reach this far first */
  mprotect(highest_page, page, PROT_NONE | PROT_GROWSDOWN);
}

/* The host's first small allocations come from the unused end of the heap that both inherit. */
static void poison_spare_heap(void) {
  const size_t probe_size = 4096, slack = 256, most = 1 << 20;
  char *probe = malloc(probe_size);
  size_t spare = (uintptr_t)sbrk(0) - (uintptr_t)probe - probe_size - slack;
  if (!probe || spare > most) return;
  char *rest = malloc(spare);
  memset(probe, POISON, probe_size);
  if (rest) memset(rest, POISON, spare);
  /* The compiler must not drop the writes to memory that is never read. */
  __asm__ volatile("" : : "r"(probe), "r"(rest) : "memory");
}

/* Both processes would put their next mappings (large arrays, thread stacks) at the same
   addresses. Claiming those first moves the device's own elsewhere. */
static void reserve_future_host_mappings(void) {
  struct rlimit address_space;
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur == RLIM_INFINITY)
    mmap(NULL, (size_t)1 << 38, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void hide_host_memory(char *stack_top) {
  reserve_future_host_mappings();
  poison_spare_heap();
  hide_stack(stack_top);
}
