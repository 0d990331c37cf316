int main(void) {
  int a[2];
  #pragma omp target enter data map(to: a)
  #pragma omp parallel for
  for (int i = 0; i < 2; i++)
    #pragma omp target
    a[i] = 1;
}
