#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec *r;
  r = malloc(5 * sizeof(struct rec));
  r[4].u = malloc(sizeof(int));
  #pragma omp target
  {}
}
