int main(void) {
  int a[2];
  #pragma omp parallel sections
  {
    #pragma omp section
    #pragma omp target map(tofrom: a)
    {}
  }
  #pragma omp target map(tofrom: a)
  {}
}
