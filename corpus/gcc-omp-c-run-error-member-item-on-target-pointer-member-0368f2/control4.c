#include <stdlib.h>

struct rec { int *u; };
struct box { struct rec *u; };

int main(void) {
  struct box r;
  r.u = malloc(sizeof(struct rec));
  r.u->u = malloc(sizeof(int));
  #pragma omp target map(tofrom: r.u[0:1], r.u->u[0:1])
  {}
}
