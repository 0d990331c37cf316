#include <stdio.h>
#include <stdlib.h>

struct rec { int *u, *v; };

int main(void) {
  struct rec r;
  int s;
  r.u = malloc(sizeof(int));
  r.v = malloc(sizeof(int));
  *r.v = 1;
  *r.u = 1;
  #pragma omp target map(to: r.u[0:1])
  s = *r.u;
  printf("r.v %d\n", *r.v);
}
