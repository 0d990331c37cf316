int main(void) {
  #pragma omp target teams distribute simd
  for (int i = 0; i < 2; i++) {}
}
