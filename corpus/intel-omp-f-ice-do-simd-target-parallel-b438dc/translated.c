int main(void) {
  #pragma omp target parallel
  #pragma omp for simd
  for (int i = 0; i < 2; i++) {}
}
