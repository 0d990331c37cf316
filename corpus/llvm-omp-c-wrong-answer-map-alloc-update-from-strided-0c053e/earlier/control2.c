#include <stdio.h>

int main(void) {
  int p[4];
  #pragma omp target enter data map(alloc: p[0:4])
  #pragma omp target
  for (int i = 0; i < 4; i++) p[i] = 0;
  #pragma omp target update from(p[0:2:3])
  printf("p %d\n", p[3]);
}
