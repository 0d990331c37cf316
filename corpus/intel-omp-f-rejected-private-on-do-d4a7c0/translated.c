int main(void) {
  int s, t;
  s = 1;
  #pragma omp parallel
  #pragma omp for private(t) linear(s: 2)
  for (int i = 0; i < 2; i++) s += 2;
}
