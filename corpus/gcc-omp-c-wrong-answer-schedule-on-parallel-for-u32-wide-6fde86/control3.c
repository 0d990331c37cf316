#include <stdio.h>

int main(void) {
  int a[8];
  #pragma omp parallel for schedule(monotonic: static)
  for (unsigned i = 9u; i > 7u; i--) a[i - 8u] = 8;
  printf("a %d\n", a[0]);
}
