int main(void) {
  #pragma omp target simd collapse(1)
  for (int i = 0; i < 2; i++) {}
}
