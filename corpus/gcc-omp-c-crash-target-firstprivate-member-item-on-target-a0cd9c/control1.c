#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int a[2];
  r.u = malloc(sizeof(int));
  *r.u = 1;
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp target map(tofrom: r.u[0:1])
  a[0] = *r.u;
}
