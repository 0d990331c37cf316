#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma acc data copy(r)
  #pragma acc data copy(r.u[0:1])
  {}
}
