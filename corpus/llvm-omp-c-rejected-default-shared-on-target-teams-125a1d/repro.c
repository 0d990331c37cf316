int main(void) {
  #pragma omp target teams distribute simd default(shared)
  for (int i = 0; i < 2; i++) {}
}
