int main(void) {
  int a[2];
  #pragma omp target
  for (int i = 0; i < 2; i++) a[1] = (int)(_Float16)i;
}
