#include <stdlib.h>

struct rec { int u, *v; };
struct box { int *u; };

int main(void) {
  struct rec r;
  struct box o;
  r.v = malloc(sizeof(int));
  o.u = malloc(sizeof(int));
  #pragma omp target map(tofrom: o, r, o.u[0:1])
  {}
}
