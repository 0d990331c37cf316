int main(void) {
  #pragma omp target parallel for schedule(static)
  for (int i = 0; i < 1; i++) {}
}
