#include <stdlib.h>

struct rec { int *u, v; };

int main(void) {
  struct rec r[2];
  int a[1];
  for (int k1 = 0; k1 < 2; k1++) r[k1].v = 1;
  r[0].u = malloc(sizeof(int));
  for (int k1 = 0; k1 < 1; k1++) r[0].u[k1] = 1;
  #pragma omp target
  #pragma omp parallel default(firstprivate) shared(a)
  for (int k = 0; k < 0; k++) a[k] = r[k].v;
}
