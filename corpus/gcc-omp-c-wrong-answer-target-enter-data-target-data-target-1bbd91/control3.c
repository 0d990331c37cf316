#include <stdio.h>

int a[2];

int main(void) {
  int b[2];
  a[1] = 8;
  #pragma omp target enter data map(to: a)
  #pragma omp target data use_device_addr(a)
  {
    #pragma omp target has_device_addr(a)
    b[1] = a[1];
    printf("b %d\n", b[1]);
  }
}
