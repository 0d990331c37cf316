#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };
#pragma omp declare mapper(struct rec o) map(tofrom: o) map(tofrom: o.u[0:1])

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma omp target
  *r.u = 8;
  printf("r.u %d\n", *r.u);
}
