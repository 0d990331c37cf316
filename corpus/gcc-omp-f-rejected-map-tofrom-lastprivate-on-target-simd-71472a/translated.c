int main(void) {
  int s;
  #pragma omp parallel
  #pragma omp single
  #pragma omp target simd map(tofrom: s) lastprivate(s)
  for (int i = 0; i < 2; i++) {}
}
