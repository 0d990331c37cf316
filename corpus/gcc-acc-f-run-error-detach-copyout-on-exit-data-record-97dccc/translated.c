#include <stdlib.h>

struct rec { int *u; };

int main(void) {
  struct rec r;
  r.u = malloc(sizeof(int));
  #pragma acc enter data copyin(r.u[0:1])
  #pragma acc exit data detach(r.u)
  #pragma acc exit data copyout(r.u[0:1])
}
