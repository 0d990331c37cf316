int main(void) {
  int a[2];
  #pragma omp target simd
  for (unsigned i = 4294967276u; i < 4294967278u; i++) a[i - 4294967276u] = 1;
}
