#include <stdio.h>
#include <stdlib.h>

struct rec { int *u, v; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma omp target map(tofrom: r, r.u[0:1])
  r.v = 8;
  #pragma omp target update from(r.v)
  printf("r.v %d\n", r.v);
}
