int main(void) {
  int a[1][2];
  #pragma omp target enter data map(to: a)
  #pragma omp target update from(a[0:1][1:1])
}
