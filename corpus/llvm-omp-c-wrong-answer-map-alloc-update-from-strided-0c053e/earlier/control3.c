#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int *p;
  p = malloc(sizeof(int));
  #pragma omp target enter data map(alloc: p[0:1])
  #pragma omp target
  for (int i = 0; i < 4; i++) *p = 0;
  #pragma omp target update from(p[0:1])
  printf("p %d\n", *p);
}
