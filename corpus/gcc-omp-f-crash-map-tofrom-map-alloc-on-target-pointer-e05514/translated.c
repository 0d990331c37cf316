#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int a[2];
  r.u = malloc(2 * sizeof(int));
  for (int k = 0; k < 2; k++) r.u[k] = 1;
  #pragma omp target map(tofrom: r.u[0:2]) map(alloc: r)
  a[0] = r.u[0];
}
