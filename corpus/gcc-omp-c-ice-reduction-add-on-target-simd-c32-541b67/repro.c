#include <complex.h>

int main(void) {
  float complex s;
  s = 1;
  #pragma omp target simd reduction(+: s)
  for (int i = 0; i < 2; i++) {}
}
