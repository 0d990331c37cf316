int main(void) {
  int a[2][2];
  for (int i = 0; i < 2; i++)
    #pragma omp parallel for
    for (int j = 0; j < 2; j++) a[i][j] = 1;
}
