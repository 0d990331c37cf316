#include <complex.h>

#pragma omp declare reduction(plus: float complex: omp_out = omp_out + omp_in) initializer(omp_priv = 0)

int main(void) {
  float complex s;
  s = 1;
  #pragma omp parallel reduction(plus: s)
  {}
}
