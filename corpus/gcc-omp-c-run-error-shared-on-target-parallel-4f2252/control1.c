#include <stdlib.h>

int main(void) {
  int **p;
  p = malloc(sizeof(int *));
  #pragma omp target parallel
  {}
}
