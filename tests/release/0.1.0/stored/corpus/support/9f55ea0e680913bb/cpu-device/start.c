/* Linked into the executable, with --wrap=main: starts the device after the run-time libraries
   are ready and before the program has touched its data. */
#include "device.h"

/* GCC's start-up files put these around the tables of all object files. */
extern const struct declared_variable __offload_var_table[], __offload_vars_end[];

/* GCC records `requires` only in sections that the linker drops, so the link command defines this
   symbol when the program asks for something that the device lacks. */
extern const char offsmith_unmet_requirement __attribute__((weak));

/* The device process keeps the stack above the program's frames for its own first thread. */
enum { DEVICE_STACK_BYTES = 96 << 10 };

int __real_main(int count, char **arguments, char **environment);

int __wrap_main(int count, char **arguments, char **environment) {
  struct program program = {
      .variables = __offload_var_table,
      .variables_end = __offload_vars_end,
      .has_unmet_requirement = &offsmith_unmet_requirement != NULL,
      .stack_top = (char *)((uintptr_t)__builtin_frame_address(0) - DEVICE_STACK_BYTES),
  };
  offsmith_device_start(&program);

  /* The second half allows for rounding to a page of up to 64 KiB. */
  char *volatile gap = __builtin_alloca(2 * DEVICE_STACK_BYTES);
  int status = __real_main(count, arguments, environment);
  (void)gap;
  return status;
}
