int main(void) {
  int s;
  s = 1;
  #pragma omp target teams
  #pragma omp loop reduction(+: s)
  for (int i = 0; i < 2; i++) {}
}
