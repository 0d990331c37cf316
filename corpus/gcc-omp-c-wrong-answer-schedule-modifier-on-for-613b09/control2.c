#include <stdio.h>

int main(void) {
  int a[2];
  a[1] = 1;
  #pragma omp target parallel
  #pragma omp for schedule(static)
  for (int i = 0; i < 2; i++) a[i] = 0;
  printf("a %d\n", a[1]);
}
