#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r[5];
  r[4].u = malloc(sizeof(int));
  #pragma omp target map(tofrom: r[4].u[0:1], r[0:5])
  {}
}
