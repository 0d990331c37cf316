#include <stdio.h>

int main(void) {
  int a[8];
  #pragma omp parallel for schedule(dynamic)
  for (int i = 9; i > 7; i--) a[i - 8] = 8;
  printf("a %d\n", a[0]);
}
