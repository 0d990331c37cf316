#include <stdlib.h>

int main(void) {
  int *a[3];
  a[2] = malloc(2 * sizeof(int));
  #pragma omp target map(from: a[2][0:2]) map(alloc: a)
  a[2][0] = 1;
}
