#include <stdio.h>

int main(void) {
  int a[2][1], b[2];
  #pragma acc data copy(a, b)
  {
    #pragma acc parallel loop
    for (int i = 0; i < 2; i++) b[i] = 1;
    #pragma acc enter data copyin(a)
  }
  long h = 0;
  for (int k = 0; k < 2; k++) h += b[k];
  printf("b %ld\n", h);
}
