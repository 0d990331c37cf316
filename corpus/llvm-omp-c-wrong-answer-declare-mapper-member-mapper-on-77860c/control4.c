#include <stdio.h>

struct rec { int u; };
#pragma omp declare mapper(struct rec o) map(tofrom: o)

int main(void) {
  struct rec u;
  int v;
  u.u = 8;
  #pragma omp target map(tofrom: v) map(tofrom: u)
  {}
  printf("u.u %d\n", u.u);
}
