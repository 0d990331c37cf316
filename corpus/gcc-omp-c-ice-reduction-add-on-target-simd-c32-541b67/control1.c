#include <complex.h>

int main(void) {
  float complex s;
  s = 1;
  #pragma omp target simd
  for (int i = 0; i < 2; i++) {}
}
