int main(void) {
  #pragma omp target parallel for schedule(static, 1)
  for (int i = 0; i < 1; i++) {}
}
