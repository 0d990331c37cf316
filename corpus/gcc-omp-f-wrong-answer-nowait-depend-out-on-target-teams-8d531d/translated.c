#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp target teams distribute nowait depend(out: a)
  for (int i = 0; i < 2; i++) a[i] = 1;
  #pragma omp taskwait depend(out: a)
  printf("a %d\n", a[0]);
}
