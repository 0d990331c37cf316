int main(void) {
  #pragma omp target parallel for schedule(guided, 100)
  for (int i = 0; i < 1; i++) {}
}
