#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec *r;
  r = malloc(sizeof(struct rec));
  r->u = malloc(sizeof(int));
  #pragma omp target parallel map(always, tofrom: r->u[0:1]) map(tofrom: r[0:1])
  {}
}
