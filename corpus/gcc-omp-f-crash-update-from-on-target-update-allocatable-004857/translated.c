#include <stdlib.h>

void run(void) {
  int *s;
  s = malloc(sizeof(int));
  #pragma omp parallel
  #pragma omp single
  #pragma omp target data map(tofrom: s[0:1])
  {
    #pragma omp target update from(s[0:1])
  }
}

int main(void) { run(); }
