#include <stdio.h>
#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  int s;
  r.u = malloc(5 * sizeof(int));
  for (int k = 0; k < 5; k++) r.u[k] = k + 1;
  #pragma acc serial copy(s, r.u[0:5])
  {
    s = 0;
    r.u[0] = 0;
  }
  long h = 0;
  for (int k = 0; k < 5; k++) h += r.u[k];
  printf("r.u %ld\n", h);
}
