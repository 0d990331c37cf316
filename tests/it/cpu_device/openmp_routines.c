#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int values[2] = {1, 2}, stand_in[2] = {0, 0}, *made;
  int *first = omp_target_alloc(sizeof values, device);
  omp_target_memcpy(first, values, sizeof values, 0, 0, device, host);
  omp_target_associate_ptr(stand_in, first, sizeof stand_in, 0, device);
  printf("%d %d\n", omp_target_is_present(stand_in, device), omp_target_is_present(values, device));
#pragma omp target map(from : made)
  {
    stand_in[1] *= 10;
    made = malloc(sizeof values);
  }
  omp_target_disassociate_ptr(stand_in, device);
  omp_target_memcpy(made, first, sizeof values, 0, 0, device, device);
  omp_target_free(first, device);
#pragma omp target is_device_ptr(made)
  made[0] += 4;
  omp_target_memcpy(values, made, sizeof values, 0, 0, host, device);
  printf("%d %d %d\n", values[0], values[1], stand_in[1]);
}
