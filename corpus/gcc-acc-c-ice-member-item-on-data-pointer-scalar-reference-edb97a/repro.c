#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec *r;
  r = malloc(sizeof(struct rec));
  r->u = malloc(sizeof(int));
  #pragma acc data copy(r[0:1])
  #pragma acc data copy(r->u[0:1])
  {}
}
