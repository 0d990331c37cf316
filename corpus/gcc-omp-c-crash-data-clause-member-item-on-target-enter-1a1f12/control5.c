#include <stdlib.h>

int main(void) {
  int u[6], *v;
  v = malloc(sizeof(int));
  #pragma omp target enter data map(to: v[0:1], u)
  #pragma omp target update from(u[1:5])
  #pragma omp target exit data map(from: v[0:1], u)
  free(v);
}
