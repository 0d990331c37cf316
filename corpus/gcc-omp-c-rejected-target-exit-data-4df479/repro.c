#include <stdlib.h>

int main(void) {
  int *a[3];
  a[2] = malloc(2 * sizeof(int));
  #pragma omp target exit data map(delete: a, a[2][0:2])
}
