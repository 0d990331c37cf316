#include <stdio.h>

int main(void) {
  int s;
  #pragma acc kernels async copy(s)
  s = 8;
  #pragma acc wait
  printf("s %d\n", s);
}
