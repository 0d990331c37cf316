int main(void) {
  int n;
  #pragma omp target data map(tofrom: n)
  {
    n = 1;
    {
      int a[n];
      for (int k = 0; k < n; k++) a[k] = 1;
    }
  }
  {
    int s;
    s = 1;
  }
}
