#pragma omp declare reduction(plus: int: omp_out = omp_out + omp_in) initializer(omp_priv = 0)

int main(void) {
  int s, t;
  s = 1;
  t = 1;
  #pragma omp target
  #pragma omp loop reduction(plus: t) reduction(+: s)
  for (int i = 0; i < 2; i++) {}
}
