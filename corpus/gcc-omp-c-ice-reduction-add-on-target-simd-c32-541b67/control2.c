#include <complex.h>

int main(void) {
  float complex s;
  s = 1;
  #pragma omp target map(tofrom: s)
  {}
}
