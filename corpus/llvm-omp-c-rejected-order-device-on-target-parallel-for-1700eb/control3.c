#include <omp.h>

int main(void) {
  #pragma omp target device(omp_get_default_device())
  #pragma omp parallel for order(concurrent)
  for (int i = 0; i < 2; i++) {}
}
