#include <stdio.h>

int s;
#pragma omp declare target link(s)

int main(void) {
  #pragma omp target
  s = 8;
  printf("s %d\n", s);
}
