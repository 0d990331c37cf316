#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int *p;
  p = malloc(2 * sizeof(int));
  for (int k = 0; k < 2; k++) p[k] = 1;
  #pragma omp target data map(tofrom: p[0:2])
  #pragma omp target
  for (int i = 0; i < 2; i++) p[0] += 1;
  printf("p %d\n", p[0]);
}
