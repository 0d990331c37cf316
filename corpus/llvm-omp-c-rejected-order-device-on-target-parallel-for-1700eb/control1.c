#include <omp.h>

int main(void) {
  #pragma omp target parallel for device(omp_get_default_device())
  for (int i = 0; i < 2; i++) {}
}
