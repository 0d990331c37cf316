#include <stdio.h>

int main(void) {
  int s;
  s = 0;
  #pragma omp target
  s = 1;
  printf("s %d\n", s);
}
