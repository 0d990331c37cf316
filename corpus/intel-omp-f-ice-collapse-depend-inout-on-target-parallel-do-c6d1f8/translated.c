int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp target parallel for collapse(2) depend(inout: a)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) {}
}
