#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };
#pragma omp declare mapper(struct rec o) map(tofrom: o) map(from: o.u[0:1])

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  *r.u = 8;
  #pragma omp target map(to: r.u[0:1])
  {}
  printf("r.u %d\n", *r.u);
}
