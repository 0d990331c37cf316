#include <stdlib.h>

struct rec { int *u; };
struct box { struct rec *u; };

int main(void) {
  struct box r;
  r.u = malloc(3 * sizeof(struct rec));
  r.u[2].u = malloc(sizeof(int));
  #pragma omp target
  {}
}
