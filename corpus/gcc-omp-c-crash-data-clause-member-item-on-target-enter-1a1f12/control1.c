#include <stdlib.h>

struct rec { int u[6], *v; };

int main(void) {
  struct rec r;
  r.v = malloc(sizeof(int));
  #pragma omp target update from(r.u[1:5])
  #pragma omp target exit data map(from: r.v[0:1], r)
  free(r.v);
}
