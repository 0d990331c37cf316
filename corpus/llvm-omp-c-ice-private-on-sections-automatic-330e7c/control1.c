int main(void) {
  int n;
  n = 1;
  #pragma omp target
  #pragma omp parallel
  #pragma omp sections
  {
    #pragma omp section
    {}
  }
}
