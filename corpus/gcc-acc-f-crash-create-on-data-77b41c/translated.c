#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int s;
  r.u = malloc(sizeof(int));
  for (int k = 0; k < 1; k++) r.u[k] = 2;
  #pragma acc data create(r)
  #pragma acc kernels copy(r.u[0:1])
  s = r.u[0];
}
