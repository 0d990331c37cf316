#include <stdlib.h>

struct rec { int *u[2]; };

int main(void) {
  struct rec r;
  r.u[1] = malloc(2 * sizeof(int));
  #pragma omp target map(tofrom: r.u[1][0:2], r.u)
  {}
}
