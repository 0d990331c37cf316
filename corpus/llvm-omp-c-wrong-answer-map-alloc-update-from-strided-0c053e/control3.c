#include <stdio.h>

int main(void) {
  int a;
  #pragma omp target enter data map(to: a)
  #pragma omp target map(tofrom: a)
  for (int i = 0; i < 4; i++) a = 8;
  #pragma omp target update from(a)
  printf("a %d\n", a);
}
