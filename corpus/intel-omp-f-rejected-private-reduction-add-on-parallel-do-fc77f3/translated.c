int main(void) {
  int s;
  #pragma omp parallel for private(s)
  for (int i = 0; i < 2; i++) {
    s = 1;
    #pragma omp parallel
    #pragma omp for reduction(+: s)
    for (int j = 0; j < 2; j++) {}
  }
}
