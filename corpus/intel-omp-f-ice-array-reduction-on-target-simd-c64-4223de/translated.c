#include <complex.h>

int main(void) {
  double complex a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp target simd depend(inout: a) reduction(+: a)
  for (int i = 0; i < 2; i++) a[0] += 1.0;
}
