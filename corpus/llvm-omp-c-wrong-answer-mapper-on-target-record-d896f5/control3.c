#include <stdio.h>

struct rec { int u; };

int main(void) {
  struct rec r;
  #pragma omp target map(tofrom: r)
  {}
  #pragma omp target
  r.u = 1;
  printf("r.u %d\n", r.u);
}
