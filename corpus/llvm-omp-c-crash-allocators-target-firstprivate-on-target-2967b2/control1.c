int main(void) {
  int a[4];
  for (int k = 0; k < 4; k++) a[k] = 1;
  #pragma omp target firstprivate(a)
  {}
}
