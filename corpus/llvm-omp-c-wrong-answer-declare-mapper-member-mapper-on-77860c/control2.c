#include <stdio.h>

struct rec { int u; };
#pragma omp declare mapper(struct rec o) map(tofrom: o)
struct box { struct rec u; int v; };

int main(void) {
  struct box r;
  r.u.u = 8;
  #pragma omp target map(tofrom: r.u)
  {}
  printf("r.u.u %d\n", r.u.u);
}
