int main(void) {
  int n;
  n = 1;
  {
    int a[n];
    #pragma omp target
    #pragma omp parallel
    #pragma omp sections private(a)
    {
      #pragma omp section
      {}
    }
  }
}
