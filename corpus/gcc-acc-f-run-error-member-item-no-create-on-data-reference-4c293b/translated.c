#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma acc data no_create(r.u[0:1])
  {}
}
