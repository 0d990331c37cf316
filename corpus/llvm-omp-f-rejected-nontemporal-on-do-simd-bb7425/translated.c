int main(void) {
  int s;
  #pragma omp parallel
  #pragma omp for simd nontemporal(s)
  for (int i = 0; i < 2; i++) {}
}
