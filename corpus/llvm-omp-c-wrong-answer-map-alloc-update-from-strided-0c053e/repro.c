#include <stdio.h>

int main(void) {
  int a[4];
  #pragma omp target enter data map(to: a)
  #pragma omp target
  for (int i = 0; i < 4; i++) a[i] = 8;
  #pragma omp target update from(a[0:2:3])
  printf("a %d\n", a[3]);
}
