#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int s;
  r.u = malloc(sizeof(int));
  s = 1;
  #pragma acc parallel copy(r.u[0:1])
  {}
  printf("s %d\n", s);
}
