#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r[1];
  int *p;
  r[0].u = malloc(sizeof(int));
  p = malloc(sizeof(int));
  *p = 1;
  #pragma omp target map(tofrom: r[0:1], p[0:1], r[0].u[0:1])
  *r[0].u = *p;
}
