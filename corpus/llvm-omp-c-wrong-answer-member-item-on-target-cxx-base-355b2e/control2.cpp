#include <stdio.h>

struct rec { int u, v; };

int main(void) {
  int s;
  rec r;
  r.u = 8;
  #pragma omp target map(tofrom: s, r.v, r.u)
  s = r.u;
  printf("s %d\n", s);
}
