int main(void) {
  char a[2][2];
  #pragma omp target
  for (int k_2 = 0; k_2 < 2; k_2++)
    for (int k = 0; k < 2; k++) a[k_2][k] = 'a';
}
