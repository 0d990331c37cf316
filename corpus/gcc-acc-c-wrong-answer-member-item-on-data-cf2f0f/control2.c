#include <stdio.h>
#include <stdlib.h>

struct rec { int u, v; };

int main(void) {
  struct rec *r;
  r = malloc(sizeof(struct rec));
  #pragma acc data copy(r[0:1])
  #pragma acc data copy(r[0:1])
  #pragma acc serial
  r->u = 8;
  printf("r.u %d\n", r->u);
}
