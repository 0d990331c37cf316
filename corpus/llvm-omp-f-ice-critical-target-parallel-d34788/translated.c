int main(void) {
  #pragma omp target parallel
  #pragma omp critical
  {}
}
