int main(void) {
  int s, a;
  a = 1;
  #pragma omp task depend(inout: s) shared(a)
  #pragma omp target parallel reduction(+: a)
  {}
  #pragma omp target exit data depend(out: s) map(release: s)
}
