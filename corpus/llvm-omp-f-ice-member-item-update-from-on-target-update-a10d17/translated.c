#include <stdlib.h>

struct rec { int u; };
struct box { struct rec *u; };

int main(void) {
  struct box r;
  r.u = malloc(sizeof(struct rec));
  #pragma omp target update from(r.u->u)
}
