int main(void) {
  #pragma omp target parallel
  #pragma omp sections
  {
    #pragma omp section
    {}
  }
}
