#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp teams distribute parallel for schedule(static, 1)
  for (int i = 0; i < 2; i++) a[i] = 8;
  printf("a %d\n", a[1]);
}
