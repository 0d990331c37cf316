#include <stdlib.h>

struct rec { int u; };
#pragma omp declare mapper(struct rec r2) map(from: r2.u)
struct box { int *u; };

int main(void) {
  struct rec r;
  struct box o;
  o.u = malloc(sizeof(int));
  #pragma omp target map(tofrom: o, r, o.u[0:1])
  {}
}
