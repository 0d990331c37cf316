#include <stdlib.h>

int main(void) {
  int *a[1];
  a[0] = malloc(2 * sizeof(int));
  #pragma omp target data map(tofrom: a)
  {}
}
