#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int *p;
  p = malloc(4 * sizeof(int));
  #pragma omp target enter data map(alloc: p[0:4])
  #pragma omp target
  for (int i = 0; i < 4; i++) p[i] = 0;
  #pragma omp target update from(p[0:4])
  printf("p %d\n", p[3]);
}
