#include <complex.h>

int main(void) {
  float complex s;
  int n;
  s = 1;
  n = 0;
  #pragma acc parallel loop copyin(n) copy(s) reduction(+: s)
  for (int i = 0; i < n; i++) {}
}
