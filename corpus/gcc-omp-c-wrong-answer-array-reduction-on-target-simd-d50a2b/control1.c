#include <stdio.h>

int main(void) {
  int a[2];
  a[1] = 1;
  #pragma omp simd
  for (int i = 0; i < 2; i++)
    #pragma omp atomic update
    a[1] += 1;
  printf("a %d\n", a[1]);
}
