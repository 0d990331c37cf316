/* The part of libgomp's binary interface that the device uses. GCC installs no header for it. */
#ifndef OFFSMITH_LIBGOMP_ABI_H
#define OFFSMITH_LIBGOMP_ABI_H

#include <stddef.h>
#include <stdint.h>

enum { CAN_RUN_HOST_CODE = 2, CAN_RUN_OPENMP = 4, CAN_RUN_OPENACC = 8 };

/* Values of acc_device_t, which libgomp also uses to tell plugins apart. */
enum { KIND_NONE = 0, KIND_HOST = 2, KIND_NOT_HOST = 4, KIND_NVIDIA = 5 };

/* Values of acc_device_property_t. */
enum {
  PROPERTY_MEMORY = 1,
  PROPERTY_FREE_MEMORY = 2,
  PROPERTY_NAME = 0x10001,
  PROPERTY_VENDOR = 0x10002,
  PROPERTY_DRIVER = 0x10003,
};

union property {
  const char *text;
  size_t number;
};

/* The device number that makes GOMP_target_ext run a region in the calling process. */
enum { RUN_IN_PLACE = -2 };

/* A launch option with this bit has its value in the next word. A null word ends the list. */
enum { OPTION_HAS_VALUE_WORD = 0x80 };

/* One entry of an executable's table of `declare target` and `acc declare` variables. */
struct declared_variable {
  uintptr_t address, size;
};

/* Set in the size of a variable that is declared with `link`. */
#define LINK_VARIABLE (~(UINTPTR_MAX >> 1))

struct device_range {
  uintptr_t start, end;
};

/* The oldest layout of a registered image, which every libgomp accepts. */
enum { IMAGE_FORMAT = 1 << 16 };

struct image_tables {
  const void *functions, *functions_end;
  const struct declared_variable *variables, *variables_end;
};

void GOMP_offload_register_ver(unsigned format, const void *tables, int kind, const void *image);
void GOMP_target_ext(int device, void (*body)(void *), size_t count, void **data, size_t *sizes,
                     unsigned short *kinds, unsigned flags, void **depend, void **options);
void GOMP_PLUGIN_target_task_completion(void *task);
int omp_get_num_devices(void);
int omp_get_initial_device(void);

#endif
