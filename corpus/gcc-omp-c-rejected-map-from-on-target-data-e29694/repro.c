#include <stdlib.h>

int main(void) {
  int *a[2];
  a[1] = malloc(2 * sizeof(int));
  #pragma omp target data map(from: a[1][0:2]) map(tofrom: a)
  {}
}
