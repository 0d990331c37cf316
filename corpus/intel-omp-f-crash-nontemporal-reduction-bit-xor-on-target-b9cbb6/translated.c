int main(void) {
  signed char a[2];
  int s;
  for (int k = 0; k < 2; k++) a[k] = 1;
  s = 1;
  #pragma omp target simd nontemporal(a) reduction(^: s)
  for (int i = 0; i < 2; i++) s ^= 1 - (int)a[0];
}
