#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };
#pragma omp declare mapper(struct rec o) map(tofrom: o) map(tofrom: o.u[0:2])

int main(void) {
  struct rec r;
  r.u = malloc(2 * sizeof(int));
  #pragma omp target parallel for
  for (int i = 0; i < 2; i++) r.u[i] = 8;
  printf("r.u %d\n", r.u[0]);
}
