int main(void) {
  int b[2], a[2], n;
  for (int k = 0; k < 2; k++) a[k] = 1;
  n = 2;
  for (int k = 0; k < 2; k++) b[k] = 1;
  {
    int d[n];
    #pragma omp target enter data map(to: d, a)
    #pragma omp parallel for
    for (int i = 0; i < 2; i++)
      #pragma omp target firstprivate(b)
      {
        b[0] = 1;
        d[i] = a[0];
      }
    #pragma omp target exit data map(from: d)
  }
}
