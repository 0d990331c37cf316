#include <stdio.h>

int main(void) {
  int a;
  a = 1;
  #pragma omp simd reduction(+: a)
  for (int i = 0; i < 2; i++) a += 1;
  printf("a %d\n", a);
}
