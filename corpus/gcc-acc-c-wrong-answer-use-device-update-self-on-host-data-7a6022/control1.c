#include <stdio.h>

static void f(int *p) {
  #pragma acc serial deviceptr(p)
  p[0] = 8;
}

int main(void) {
  int a[2];
  #pragma acc enter data copyin(a)
  #pragma acc host_data use_device(a)
  f(a);
  #pragma acc update self(a)
  printf("a %d\n", a[0]);
}
