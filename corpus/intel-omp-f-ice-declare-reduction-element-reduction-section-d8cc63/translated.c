#pragma omp declare reduction(plus: int: omp_out = omp_out + omp_in) initializer(omp_priv = 0)

int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp parallel reduction(plus: a[1])
  {}
}
