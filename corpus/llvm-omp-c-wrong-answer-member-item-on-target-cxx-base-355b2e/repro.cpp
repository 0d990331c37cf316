#include <stdio.h>

struct rec_base { int u; };
struct rec : rec_base { int v; };

int main(void) {
  int s;
  rec r;
  r.u = 8;
  #pragma omp target map(tofrom: s, r.v, r.u)
  s = r.u;
  printf("s %d\n", s);
}
