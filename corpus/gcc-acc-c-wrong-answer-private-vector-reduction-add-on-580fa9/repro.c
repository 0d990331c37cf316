#include <stdio.h>

int main(void) {
  int a[3], s;
  #pragma acc parallel loop private(s)
  for (int i = 1; i < 3; i++) {
    s = 1;
    #pragma acc loop vector reduction(+: s) tile(1)
    for (int j = 0; j < 2; j++) s += 1;
    a[i] = s;
  }
  printf("a %d\n", a[2]);
}
