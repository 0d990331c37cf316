/* Routines that tell code where it runs. libgomp's always answer "host"; these come first in the
   link and take their place. The names that end in an underscore are Fortran's. */
#include "device.h"

EXPORT int omp_is_initial_device(void) { return !on_device; }
EXPORT int omp_is_initial_device_(void) { return !on_device; }

EXPORT int omp_get_device_num(void) { return on_device ? 0 : omp_get_initial_device(); }
EXPORT int omp_get_device_num_(void) { return omp_get_device_num(); }

EXPORT int acc_on_device(int kind) {
  if (on_device) return kind == KIND_NOT_HOST || kind == KIND_NVIDIA;
  return kind == KIND_HOST || kind == KIND_NONE;
}
EXPORT int acc_on_device_h_(const int *kind) { return acc_on_device(*kind); }
