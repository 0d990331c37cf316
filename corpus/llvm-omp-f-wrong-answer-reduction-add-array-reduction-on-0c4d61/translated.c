#include <stdio.h>

int main(void) {
  int a[3];
  for (int k = 0; k < 3; k++) a[k] = 1;
  #pragma omp simd reduction(+: a)
  for (int i = 0; i < 14; i++) a[(i + 1) % 3] += 1;
  printf("a %d\n", a[2]);
}
