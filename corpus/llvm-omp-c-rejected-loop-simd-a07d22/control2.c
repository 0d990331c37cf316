int main(void) {
  #pragma omp simd
  for (int i = 0; i < 2; i++)
    #pragma omp simd
    for (int j = 0; j < 2; j++) {}
}
