int main(void) {
  int a[2];
  #pragma omp target parallel for collapse(2)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < i; j++) a[j] = 0;
}
