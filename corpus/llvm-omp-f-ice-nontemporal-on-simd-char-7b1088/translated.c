int main(void) {
  char a[33];
  for (int k = 0; k < 33; k++) a[k] = 'L';
  #pragma omp simd nontemporal(a)
  for (int i = 0; i < 2; i++) a[i] = (int)a[i] != 0 ? (char)54 : 'a';
}
