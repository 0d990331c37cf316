#include <omp.h>

int main(void) {
  int a;
  a = 1;
  #pragma omp target firstprivate(a) uses_allocators(omp_default_mem_alloc) allocate(omp_default_mem_alloc: a)
  {}
}
