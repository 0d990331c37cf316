int main(void) {
  #pragma omp parallel sections
  {
    #pragma omp section
    #pragma omp target
    #pragma omp parallel sections
    {
      #pragma omp section
      {}
    }
  }
}
