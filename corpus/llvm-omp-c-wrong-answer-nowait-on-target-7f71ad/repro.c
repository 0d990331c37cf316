#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp target depend(out: a) nowait
  a[0] = 8;
  #pragma omp target update from(a) depend(out: a)
  printf("a %d\n", a[0]);
}
