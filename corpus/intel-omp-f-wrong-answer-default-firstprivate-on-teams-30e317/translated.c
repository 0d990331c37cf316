#include <stdio.h>

int main(void) {
  int s;
  #pragma omp target map(tofrom: s)
  #pragma omp teams distribute default(firstprivate) lastprivate(s)
  for (int i = 0; i < 2; i++) s = 8;
  printf("s %d\n", s);
}
