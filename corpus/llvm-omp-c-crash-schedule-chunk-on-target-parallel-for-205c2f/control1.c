int main(void) {
  #pragma omp target parallel for
  for (int i = 0; i < 1; i++) {}
}
