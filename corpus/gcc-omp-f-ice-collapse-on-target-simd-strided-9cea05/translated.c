int main(void) {
  #pragma omp simd collapse(2)
  for (int i = 0; i < 3; i += 2)
    for (int j = 0; j < 2; j++) {}
}
