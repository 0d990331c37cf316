#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp target parallel for nowait depend(out: a)
  for (int i = 0; i < 2; i++) a[i] = 8;
  #pragma omp taskwait depend(out: a)
  printf("a %d\n", a[0]);
}
