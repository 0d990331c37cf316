int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp target teams distribute reduction(+: a)
  for (int i = 0; i < 2; i++) {}
}
