#include <complex.h>

int main(void) {
  int s, t;
  s = 1;
  t = 1;
  #pragma omp parallel firstprivate(s)
  {
    s = (int)((float complex)s + (float complex)s);
    #pragma omp loop reduction(+: t)
    for (int i = 0; i < 2; i++) {}
  }
}
