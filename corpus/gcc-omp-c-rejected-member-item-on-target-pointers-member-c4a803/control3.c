#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(2 * sizeof(int));
  #pragma omp target map(tofrom: r.u[0:2], r)
  {}
}
