int main(void) {
  #pragma omp target teams nowait
  {}
  #pragma omp taskwait
  #pragma omp parallel sections
  {
    #pragma omp section
    {}
    #pragma omp section
    #pragma omp target parallel for
    for (int i = 0; i < 2; i++) {}
  }
}
