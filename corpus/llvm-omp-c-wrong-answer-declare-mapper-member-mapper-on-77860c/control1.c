#include <stdio.h>

struct rec { int u; };
struct box { struct rec u; int v; };

int main(void) {
  struct box r;
  r.u.u = 8;
  #pragma omp target map(tofrom: r.v) map(tofrom: r.u)
  {}
  printf("r.u.u %d\n", r.u.u);
}
