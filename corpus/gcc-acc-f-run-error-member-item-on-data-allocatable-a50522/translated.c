#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec *r;
  r = malloc(3 * sizeof(struct rec));
  r[0].u = malloc(sizeof(int));
  r[2].u = malloc(sizeof(int));
  #pragma acc data copy(r[0:3])
  #pragma acc data copy(r[2].u[0:1], r[0].u[0:1])
  {}
}
