#include <stdio.h>
#include <stdlib.h>

struct rec { int u[2]; };

int main(void) {
  struct rec *r;
  r = malloc(sizeof(struct rec));
  #pragma omp parallel for
  for (int i = 0; i < 2; i++) r->u[i] = 8;
  printf("r.u %d\n", r->u[0]);
}
