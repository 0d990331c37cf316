#pragma omp declare reduction(plus: int: omp_out = omp_out + omp_in) initializer(omp_priv = 0)

int main(void) {
  int u;
  u = 1;
  #pragma omp parallel reduction(plus: u)
  {}
}
