#include <stdio.h>

int main(void) {
  int s, t;
  s = 1;
  t = 1;
  #pragma omp target teams loop reduction(+: t) reduction(+: s)
  for (int j = 0; j < 2; j++)
    #pragma omp simd reduction(+: s)
    for (int i = 0; i < 2; i++) s += 1;
  printf("t %d\n", t);
}
