#include <complex.h>

int main(void) {
  float complex s;
  #pragma acc kernels loop gang private(s)
  for (int i = 0; i < 2; i++) s = 1;
  #pragma acc parallel copy(s)
  {}
}
