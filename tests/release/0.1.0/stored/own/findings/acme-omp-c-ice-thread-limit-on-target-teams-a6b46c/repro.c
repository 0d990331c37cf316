int main(void) {
  #pragma omp target teams thread_limit(1)
  {
  }
}
