#include <stdio.h>
#include <stdlib.h>

struct rec { int *u, v; };

int main(void) {
  int s;
  struct rec r;
  r.u = malloc(sizeof(int));
  r.v = 8;
  #pragma omp target map(tofrom: r.u[0:1], r, s)
  s = r.v;
  printf("s %d\n", s);
}
