#include <stdio.h>

int main(void) {
  int t, s;
  s = 7;
  #pragma omp atomic capture
  { s += 1; t = s; }
  s = t;
  printf("s %d\n", s);
}
