#include <stdio.h>

int s;
#pragma acc declare create(s)

int main(void) {
  int a[2];
  s = 8;
  #pragma acc update device(s)
  #pragma acc serial
  a[0] = s;
  printf("a %d\n", a[0]);
}
