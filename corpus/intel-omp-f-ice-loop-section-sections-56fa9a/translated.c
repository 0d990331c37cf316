int main(void) {
  #pragma omp target parallel
  #pragma omp sections
  {
    #pragma omp section
    for (int i = 0; i < 2; i++)
      #pragma omp loop
      for (int j = 0; j < 2; j++) {}
  }
}
