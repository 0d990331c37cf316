int main(void) {
  #pragma omp teams distribute parallel for thread_limit(1)
  for (int i = 0; i < 2; i++) {}
}
