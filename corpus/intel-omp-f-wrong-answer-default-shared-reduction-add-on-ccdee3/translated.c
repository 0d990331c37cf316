#include <stdio.h>

int main(void) {
  int s;
  s = 1;
  #pragma omp task default(shared)
  #pragma omp target map(tofrom: s)
  #pragma omp simd reduction(+: s)
  for (int i = 0; i < 2; i++) s += 1;
  #pragma omp taskwait
  printf("s %d\n", s);
}
