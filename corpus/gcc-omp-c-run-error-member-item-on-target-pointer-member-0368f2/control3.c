#include <stdlib.h>

struct rec { int *u; };
struct box { struct rec u[3]; };

int main(void) {
  struct box r;
  r.u[2].u = malloc(sizeof(int));
  #pragma omp target map(tofrom: r.u[0:3], r.u[2].u[0:1])
  {}
}
