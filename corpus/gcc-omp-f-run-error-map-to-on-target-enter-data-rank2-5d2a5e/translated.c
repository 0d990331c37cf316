#include <stdio.h>

int main(void) {
  int a[2][2];
  #pragma omp target enter data map(to: a)
  for (int l = 0; l < 2; l++)
    for (int k = 0; k < 2; k++) a[l][k] = 1;
  #pragma omp target
  a[0][1] = 1;
  #pragma omp target update from(a[0:1][1:1])
  long h = 0;
  for (int l = 0; l < 2; l++)
    for (int k = 0; k < 2; k++) h += a[l][k];
  printf("a %ld\n", h);
}
