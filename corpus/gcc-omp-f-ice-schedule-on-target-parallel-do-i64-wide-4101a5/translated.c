int main(void) {
  #pragma omp target parallel for schedule(auto)
  for (long i = 1L; i < 3L; i++) {}
}
