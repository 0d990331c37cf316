int main(void) {
  char s;
  #pragma omp target simd lastprivate(s)
  for (int i = 0; i < 2; i++) {}
}
