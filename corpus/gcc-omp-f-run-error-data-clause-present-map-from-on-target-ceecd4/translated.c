#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma omp target enter data map(to: r)
  #pragma omp target enter data map(present, to: r)
  #pragma omp target exit data map(from: r)
  #pragma omp target exit data map(from: r)
}
