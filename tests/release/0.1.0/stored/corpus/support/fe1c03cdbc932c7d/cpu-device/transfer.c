/* Copies. Declared variables and memory that a region allocated lie outside the shared mapping,
   where only the device process can reach them, so their bytes pass through a staging block. */
#include "device.h"

#include <string.h>

void copy_within_device(void *to, const void *from, size_t size) {
  if (size == 0) return;
  void *target = memory_window(to, size), *source = memory_window(from, size);
  if (target && source)
    memmove(target, source, size);
  else
    perform(&(struct request){.action = COPY, .data = to, .source = from, .size = size});
}

void copy_to_device(void *to, const void *from, size_t size) {
  if (size == 0) return;
  void *staged = memory_window(to, size) ? NULL : memory_for_own_use(size);
  memcpy(memory_window(staged ? staged : to, size), from, size);
  if (staged) copy_within_device(to, staged, size);
  memory_free(staged);
}

void copy_to_host(void *to, const void *from, size_t size) {
  if (size == 0) return;
  void *staged = memory_window(from, size) ? NULL : memory_for_own_use(size);
  if (staged) copy_within_device(staged, from, size);
  memcpy(to, memory_window(staged ? staged : from, size), size);
  memory_free(staged);
}

void fill_on_device(void *to, int byte, size_t size) {
  void *staged = memory_for_own_use(size);
  memset(memory_window(staged, size), byte, size);
  copy_within_device(to, staged, size);
  memory_free(staged);
}
