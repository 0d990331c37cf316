#pragma omp declare reduction(plus: double: omp_out = omp_out + omp_in) initializer(omp_priv = 0)

int main(void) {
  double s;
  s = 1;
  #pragma omp parallel reduction(plus: s)
  {}
}
