#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  *r.u = 8;
  #pragma omp target map(to: r)
  {}
  printf("r.u %d\n", *r.u);
}
