#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int *p;
  r.u = malloc(sizeof(int));
  p = malloc(sizeof(int));
  *p = 1;
  #pragma omp target map(tofrom: r, p[0:1], r.u[0:1])
  *r.u = *p;
}
