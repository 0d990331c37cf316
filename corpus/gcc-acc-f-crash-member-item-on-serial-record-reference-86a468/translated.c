#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  int s, a[2];
  struct rec r;
  r.u = malloc(sizeof(int));
  for (int k = 0; k < 1; k++) r.u[k] = 1;
  #pragma acc serial copy(r.u[0:1])
  {
    s = r.u[0];
    a[0] = s;
  }
}
