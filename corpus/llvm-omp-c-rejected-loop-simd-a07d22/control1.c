int main(void) {
  #pragma omp simd
  for (int i = 0; i < 2; i++) {}
}
