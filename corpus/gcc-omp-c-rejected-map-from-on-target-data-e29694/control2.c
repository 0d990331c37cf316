#include <stdlib.h>

int main(void) {
  int *a[2];
  a[1] = malloc(2 * sizeof(int));
  #pragma omp target data map(tofrom: a[1][0:2]) map(tofrom: a)
  {}
}
