#include <stdio.h>

int main(void) {
  int a[2], s, t;
  #pragma acc serial private(s)
  {
    s = 1;
    #pragma acc loop gang private(t) reduction(+: s)
    for (int i = 0; i < 2; i++) {
      t = 1;
      #pragma acc loop reduction(+: s) reduction(&: t)
      for (int j = 0; j < 2; j++) {}
      a[i] = t;
    }
  }
  long h = 0;
  for (int k = 0; k < 2; k++) h += a[k];
  printf("a %ld\n", h);
}
