#include <stdio.h>

int main(void) {
  int v[2];
  #pragma omp target enter data map(to: v)
  #pragma omp target
  v[0] = 8;
  #pragma omp target update from(v[0:1:3])
  printf("v %d\n", v[0]);
}
