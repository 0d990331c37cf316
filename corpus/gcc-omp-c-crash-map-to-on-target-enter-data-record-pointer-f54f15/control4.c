#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  *r.u = 1;
  #pragma omp target enter data map(to: r)
  #pragma omp target enter data map(to: r.u[0:1])
  #pragma omp target map(always, to: r)
  {}
  printf("r.u %d\n", *r.u);
}
