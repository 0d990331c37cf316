#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int on_device = 0, seen = 0;
  int *data = (int *)malloc(sizeof *data);
  data[0] = 7;
#pragma omp target map(from: on_device, seen) map(to: data[0:1])
  {
    on_device = !omp_is_initial_device();
    seen = data[0];
    data[0] = 8;
  }
  printf("canary %d %d %d\n", seen, on_device, data[0]);
  free(data);
  return 0;
}
