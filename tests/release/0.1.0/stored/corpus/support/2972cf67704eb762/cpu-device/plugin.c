/* The entry points that libgomp looks up for every device, and those for OpenMP. */
#include "device.h"

#include <errno.h>

/* libgomp loads plugins only by the names that it was built with, so this one poses as nvptx. */
EXPORT const char *GOMP_OFFLOAD_get_name(void) { return "nvptx"; }
EXPORT int GOMP_OFFLOAD_get_type(void) { return KIND_NVIDIA; }
EXPORT const char *GOMP_OFFLOAD_get_uid(int device) { return "offsmith-cpu-0"; }
EXPORT unsigned GOMP_OFFLOAD_version(void) { return interface_version(); }
EXPORT int GOMP_OFFLOAD_get_num_devices(void) { return offer_device(); }
EXPORT bool GOMP_OFFLOAD_init_device(int device) { return true; }
EXPORT bool GOMP_OFFLOAD_fini_device(int device) { return true; }

EXPORT unsigned GOMP_OFFLOAD_get_caps(void) {
  return CAN_RUN_HOST_CODE | CAN_RUN_OPENMP | CAN_RUN_OPENACC;
}

EXPORT void *GOMP_OFFLOAD_alloc(int device, size_t size) {
  queues_make_room(size);
  return memory_allocate(size);
}

EXPORT bool GOMP_OFFLOAD_free(int device, void *address) { return memory_free(address); }

EXPORT bool GOMP_OFFLOAD_host2dev(int device, void *to, const void *from, size_t size) {
  copy_to_device(to, from, size);
  return true;
}

EXPORT bool GOMP_OFFLOAD_dev2host(int device, void *to, const void *from, size_t size) {
  copy_to_host(to, from, size);
  return true;
}

EXPORT bool GOMP_OFFLOAD_dev2dev(int device, void *to, const void *from, size_t size) {
  copy_within_device(to, from, size);
  return true;
}

EXPORT bool GOMP_OFFLOAD_memset(int device, void *to, int byte, size_t size) {
  fill_on_device(to, byte, size);
  return true;
}

EXPORT void GOMP_OFFLOAD_run(int device, void (*body)(void *), void *data, void **options) {
  struct request request = {.action = RUN_OPENMP, .body = body, .data = data};
  for (size_t i = 0; options && options[i];) {
    size_t end = i + ((uintptr_t)options[i] & OPTION_HAS_VALUE_WORD ? 2 : 1);
    if (end >= OPTION_WORDS) {
      errno = E2BIG;
      device_fault("pass on the options of a launch");
    }
    for (; i < end; i++) request.options[i] = options[i];
  }
  perform(&request);
}

/* Without this entry point libgomp would ignore `nowait`. With it, the region's data stays
   mapped until the task is waited for. Finishing before the return makes every run the same. */
EXPORT void GOMP_OFFLOAD_async_run(int device, void (*body)(void *), void *data, void **options,
                                   void *task) {
  GOMP_OFFLOAD_run(device, body, data, options);
  GOMP_PLUGIN_target_task_completion(task);
}
