#include <stdio.h>

int main(void) {
  int t, s;
  s = 7;
  #pragma omp atomic compare capture
  { if (s < 1) { s = 1; } t = s; }
  s = t;
  printf("s %d\n", s);
}
