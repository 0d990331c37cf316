int main(void) {
  int s, a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp task depend(inout: s) shared(a)
  #pragma omp target parallel reduction(+: a)
  {}
  #pragma omp target exit data depend(out: s) map(release: s)
}
