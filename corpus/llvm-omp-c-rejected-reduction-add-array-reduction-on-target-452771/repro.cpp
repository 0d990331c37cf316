int main(void) {
  int s;
  int a_object[2]; auto &a = a_object;
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp task depend(inout: s) shared(a)
  #pragma omp target parallel reduction(+: a)
  {}
  #pragma omp target exit data depend(out: s) map(release: s)
}
