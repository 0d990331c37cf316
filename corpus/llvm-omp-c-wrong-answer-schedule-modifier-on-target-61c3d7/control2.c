#include <stdio.h>

int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp parallel for schedule(static)
  for (int i = 0; i < 2; i++) a[i] = a[i] + 1;
  printf("a %d\n", a[1]);
}
