#include <stdio.h>

int main(void) {
  int a[2], b[2];
  a[1] = 8;
  #pragma omp target enter data map(to: a)
  #pragma omp target data use_device_addr(a)
  {
    #pragma omp target parallel for has_device_addr(a)
    for (int i = 0; i < 1; i++) b[1] = a[1];
    printf("b %d\n", b[1]);
  }
}
