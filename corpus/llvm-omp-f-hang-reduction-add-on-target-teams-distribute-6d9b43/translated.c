int main(void) {
  int s;
  s = 1;
  #pragma omp teams distribute reduction(+: s)
  for (int i = 0; i < 2; i++) {}
}
