#include <stdio.h>

int main(void) {
  int a[2], s;
  s = 8;
  #pragma omp target map(tofrom: s)
  #pragma omp parallel for shared(a) default(firstprivate)
  for (int i = 0; i < 1; i++) a[0] = s;
  printf("a %d\n", a[0]);
}
