int main(void) {
  int a[2];
  #pragma omp target simd
  for (unsigned i = 12u; i < 14u; i++) a[i - 12u] = 1;
}
