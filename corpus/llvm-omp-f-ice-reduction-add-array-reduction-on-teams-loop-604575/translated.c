int main(void) {
  int a[1];
  for (int k = 0; k < 1; k++) a[k] = 1;
  #pragma omp teams loop reduction(+: a)
  for (int i = 0; i < 2; i++) {}
}
