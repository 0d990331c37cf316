int main(void) {
  #pragma omp target parallel for order(concurrent)
  for (int i = 0; i < 2; i++) {}
}
