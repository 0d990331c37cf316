#include <stdio.h>

int main(void) {
  int a[2], s, b[13];
  for (int k = 0; k < 2; k++) a[k] = 1;
  s = 1;
  #pragma omp parallel for simd
  for (int i = 0; i < 13; i++) {
    b[i] = 1;
    #pragma omp atomic update
    a[s] += 1;
  }
  printf("a %d\n", a[1]);
}
