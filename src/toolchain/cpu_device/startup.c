/* Decides whether this program gets the device, and brings it up. */
#include "device.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool suits_program, offered, fills_heap;

/* libgomp sends the gaps in its transfer buffer too. What a faulty mapping reads there must not depend on what
   the loader left on the heap. Freed blocks stay as they are: a failure from filling those would need this plugin. */
EXPORT void *malloc(size_t size) {
  static void *(*next)(size_t);
  if (!next) next = dlsym(RTLD_NEXT, "malloc");
  void *block = next(size);
  return block && fills_heap ? memset(block, POISON, size) : block;
}

/* The device's own trouble is no evidence about the compiler: offsmith looks for this prefix. */
void device_fault(const char *action) {
  dprintf(STDERR_FILENO, "offsmith CPU device fault: cannot %s: %s\n", action, strerror(errno));
  _exit(125);
}

void *allocate_record(size_t size) {
  void *record = calloc(1, size);
  if (!record) device_fault("allocate host memory");
  return record;
}

/* libgomp wants its own version back and does not tell it. The compiler's release is no guide,
   because distributions share one libgomp among releases; the entry points that came with each
   version are. A later version than these makes libgomp refuse the plugin. */
static unsigned find_interface_version(void) {
  if (dlsym(RTLD_DEFAULT, "GOMP_barrier_ext")) return 4;             /* GCC 17 */
  if (dlsym(RTLD_DEFAULT, "GOMP_target_map_indirect_ptr")) return 3; /* from GCC 14 */
  if (dlsym(RTLD_DEFAULT, "GOMP_taskwait_depend_nowait")) return 2;  /* GCC 13 */
  return 1;
}

/* libgomp asks for the version first, so BY_INTERFACE never calls dlsym from within dlsym. */
unsigned interface_version(void) {
  static unsigned version;
  if (!version) version = find_interface_version();
  return version;
}

bool offer_device(void) {
  if (suits_program) __atomic_store_n(&offered, true, __ATOMIC_RELAXED);
  return suits_program;
}

static const char *reason_to_decline(const struct program *program) {
  if (program->has_unmet_requirement) return "its `requires` directive cannot be met";
  /* Code compiled for a GPU reaches such a variable through a pointer; host code does not. */
  if (has_link_variable(program)) return "it declares a variable with `link`";
  return NULL;
}

void offsmith_device_start(const struct program *program) {
  const char *reason = reason_to_decline(program);
  if (reason) {
    dprintf(STDERR_FILENO, "offsmith CPU device: the program runs on the host: %s\n", reason);
    return;
  }

  /* This loads the plugins, once for both processes. If libgomp does not ask for this one
     (offloading is off, or the version is unknown), there is nothing to start. */
  suits_program = true;
  omp_get_num_devices();
  if (!offered) {
    dprintf(STDERR_FILENO, "offsmith CPU device: the program runs on the host: libgomp did not ask for it\n");
    return;
  }

  /* Whoever has asked glibc for a filling wants to see that one. */
  fills_heap = !getenv("MALLOC_PERTURB_");
  register_variables(program);
  memory_create();
  fork_device(program);
  queues_start();
}
