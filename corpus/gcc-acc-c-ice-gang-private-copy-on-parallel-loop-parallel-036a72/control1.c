#include <complex.h>

int main(void) {
  float complex s;
  #pragma acc parallel loop private(s)
  for (int i = 0; i < 2; i++) s = 1;
  #pragma acc parallel copy(s)
  {}
}
