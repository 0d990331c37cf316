#include <stdlib.h>

struct rec { int u, *v; };
#pragma omp declare mapper(struct rec r2) map(from: r2.u) map(from: r2.v[0:1])
struct box { int *u; };

int main(void) {
  struct rec r;
  struct box o;
  r.v = malloc(sizeof(int));
  o.u = malloc(sizeof(int));
  #pragma omp target map(tofrom: o.u[0:1], r)
  {}
}
