int main(void) {
  int s, a[2];
  for (int k = 0; k < 2; k++) a[k] = k + 1;
  #pragma omp target teams shared(s)
  {}
}
