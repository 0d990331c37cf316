#include <stdio.h>

int main(void) {
  int a[2];
  #pragma omp task shared(a)
  {
    #pragma omp target
    {}
    #pragma omp target parallel for schedule(guided)
    for (int i = 0; i < 2; i++) a[i] = 8;
  }
  #pragma omp taskwait
  printf("a %d\n", a[0]);
}
