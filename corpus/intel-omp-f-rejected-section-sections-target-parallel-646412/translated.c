int main(void) {
  #pragma omp parallel sections
  {
    #pragma omp section
    #pragma omp target parallel
    #pragma omp sections
    {
      #pragma omp section
      {}
    }
  }
}
