int main(void) {
  long a[2];
  #pragma omp simd nontemporal(a)
  for (int i = 0; i < 2; i++) {}
}
