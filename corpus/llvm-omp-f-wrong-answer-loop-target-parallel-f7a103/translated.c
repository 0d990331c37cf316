#include <stdio.h>

int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp parallel
  for (int i = 0; i < 2; i++)
    #pragma omp loop
    for (int j = 0; j < 2; j++) a[j] = a[j] + 1;
  printf("a %d\n", a[0]);
}
