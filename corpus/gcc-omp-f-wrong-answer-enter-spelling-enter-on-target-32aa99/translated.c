#include <stdio.h>

struct rec { int u; };
int s;
#pragma omp declare target to(s)

int main(void) {
  int t;
  struct rec r;
  #pragma omp target
  s = 8;
  #pragma omp target
  {
    t = s;
    r.u = t;
  }
  printf("r.u %d\n", r.u);
}
