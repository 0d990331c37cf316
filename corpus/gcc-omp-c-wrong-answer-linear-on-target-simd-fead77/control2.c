#include <stdio.h>

int main(void) {
  int s, a[2];
  s = 1;
  #pragma omp target simd linear(s: 1) simdlen(1)
  for (int i = 0; i < 2; i++) {
    a[i] = s;
    s += 1;
  }
  printf("a %d\n", a[1]);
}
