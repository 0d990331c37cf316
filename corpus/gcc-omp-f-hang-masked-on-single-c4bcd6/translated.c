int main(void) {
  #pragma omp target parallel
  {
    #pragma omp masked
    {
      #pragma omp loop
      for (int i = 0; i < 2; i++) {}
    }
    #pragma omp barrier
  }
}
