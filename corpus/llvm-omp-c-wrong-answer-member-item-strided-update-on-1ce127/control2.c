#include <stdio.h>

struct rec { int u, v[2]; };

int main(void) {
  struct rec r;
  #pragma omp target enter data map(to: r)
  #pragma omp target
  r.v[0] = 8;
  #pragma omp target update from(r)
  printf("r.v %d\n", r.v[0]);
}
