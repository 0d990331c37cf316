#include <stdio.h>

int main(void) {
  int a[8];
  #pragma omp parallel for schedule(dynamic)
  for (unsigned i = 8u; i < 10u; i++) a[i - 8u] = 8;
  printf("a %d\n", a[0]);
}
