#include <stdio.h>

int main(void) {
  int a[2];
  a[0] = 8;
  #pragma omp target defaultmap(firstprivate: aggregate)
  a[0] = 0;
  printf("a %d\n", a[0]);
}
