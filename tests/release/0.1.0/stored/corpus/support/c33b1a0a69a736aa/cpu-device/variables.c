/* `declare target` and `acc declare` variables. The device process has its own copy of each, at
   the host's address and with its initial value, so libgomp only needs to be told of them. */
#include "device.h"

#include <stdlib.h>

static struct image_tables tables;

bool has_link_variable(const struct program *program) {
  for (const struct declared_variable *v = program->variables; v != program->variables_end; v++)
    if (v->size & LINK_VARIABLE) return true;
  return false;
}

static int by_address(const void *left, const void *right) {
  const struct declared_variable *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

/* A common block is listed by each file that uses it, and equal constants may be merged, but
   libgomp refuses ranges that overlap. */
static size_t merge_overlaps(struct declared_variable *variables, size_t count) {
  qsort(variables, count, sizeof *variables, by_address);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    struct declared_variable next = variables[i], *last = kept ? &variables[kept - 1] : NULL;
    if (next.size == 0) continue;
    if (!last || next.address >= last->address + last->size)
      variables[kept++] = next;
    else if (next.address + next.size > last->address + last->size)
      last->size = next.address + next.size - last->address;
  }
  return kept;
}

void register_variables(const struct program *program) {
  size_t count = program->variables_end - program->variables;
  struct declared_variable *variables = allocate_record((count + 1) * sizeof *variables);
  for (size_t i = 0; i < count; i++) variables[i] = program->variables[i];
  tables.variables = variables;
  tables.variables_end = variables + merge_overlaps(variables, count);
  if (tables.variables != tables.variables_end)
    GOMP_offload_register_ver(IMAGE_FORMAT, &tables, KIND_NVIDIA, &tables);
}

/* Later versions pass more arguments, for reverse offload and indirect calls. */
EXPORT int GOMP_OFFLOAD_load_image(int device, unsigned format, const void *image,
                                   struct device_range **ranges) {
  if (image != &tables) return -1; /* real GPU code: the link lacked -foffload=disable */
  size_t count = tables.variables_end - tables.variables;
  *ranges = allocate_record((count + 1) * sizeof **ranges);
  for (size_t i = 0; i < count; i++) {
    struct declared_variable variable = tables.variables[i];
    (*ranges)[i] = (struct device_range){variable.address, variable.address + variable.size};
  }
  /* From version 2, a last entry locates the device's control variables. Empty means none. */
  return count + (interface_version() >= 2);
}

EXPORT bool GOMP_OFFLOAD_unload_image(int device, unsigned format, const void *image) {
  return true;
}
