#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp target enter data map(alloc: a)
  #pragma omp parallel
  #pragma omp single
  {
    #pragma omp target parallel for
    for (int i = 0; i < 2; i++) a[i] = 1;
    #pragma omp target update from(a)
    long h = 0;
    for (int k = 0; k < 2; k++) h += a[k];
    printf("a %ld\n", h);
    #pragma omp target exit data map(release: a[0:1])
  }
  #pragma omp target enter data map(alloc: a)
  #pragma omp parallel
  #pragma omp single
  {
    #pragma omp target parallel for
    for (int i = 0; i < 2; i++) a[i] = 1;
    #pragma omp target update from(a)
    long h = 0;
    for (int k = 0; k < 2; k++) h += a[k];
    printf("a %ld\n", h);
    #pragma omp target exit data map(release: a[0:1])
  }
}
