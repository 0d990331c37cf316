int main(void) {
  #pragma omp target simd
  for (int i = 0; i < 2; i++) {}
}
