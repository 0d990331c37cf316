/* The entry points that libgomp looks up for every device, and those for OpenMP. */
#include "device.h"

#include <errno.h>
#include <limits.h>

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

/* Version 4 takes these for optional, and may still call them unchecked. */
EXPORT unsigned GOMP_OFFLOAD_get_dev_caps(int device) { return 0; }
EXPORT int GOMP_OFFLOAD_get_numa_node(int device) { return -1; }
EXPORT int GOMP_OFFLOAD_supported_teams_dim(int device, int dim) { return dim ? 1 : INT_MAX; }
EXPORT int GOMP_OFFLOAD_supported_threads_dim(int device, int dim) { return dim ? 1 : INT_MAX; }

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

EXPORT size_t GOMP_OFFLOAD_session_size(void) { return sizeof(struct session); }

EXPORT void GOMP_OFFLOAD_session_start(struct session *session, int device) {
  session->arguments = NULL;
}

EXPORT void GOMP_OFFLOAD_session_set_target_var_table(struct session *session, void *table) {
  session->arguments = table;
}

static void run(int device, void (*body)(void *), void *data, void **options) {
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

static void run_in_session(struct session *session, void (*body)(void *), void **options) {
  run(0, body, session->arguments, options);
}

BY_INTERFACE(GOMP_OFFLOAD_run, run, run_in_session);

/* Without this entry point libgomp would ignore `nowait`. With it, the region's data stays
   mapped until the task is waited for. Finishing before the return makes every run the same. */
static void run_task(int device, void (*body)(void *), void *data, void **options, void *task) {
  run(device, body, data, options);
  GOMP_PLUGIN_target_task_completion(task);
}

static void run_task_in_session(struct session *session, void (*body)(void *), void **options,
                                void *task) {
  run_task(0, body, session->arguments, options, task);
}

BY_INTERFACE(GOMP_OFFLOAD_async_run, run_task, run_task_in_session);
