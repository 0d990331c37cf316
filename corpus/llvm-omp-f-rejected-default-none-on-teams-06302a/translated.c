int main(void) {
  #pragma omp teams default(none)
  #pragma omp parallel
  #pragma omp for
  for (int i = 0; i < 2; i++) {}
}
