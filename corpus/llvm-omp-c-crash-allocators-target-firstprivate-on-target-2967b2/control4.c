#include <omp.h>

int main(void) {
  int a[4];
  for (int k = 0; k < 4; k++) a[k] = 1;
  #pragma omp target private(a) uses_allocators(omp_default_mem_alloc) allocate(omp_default_mem_alloc: a)
  {}
}
