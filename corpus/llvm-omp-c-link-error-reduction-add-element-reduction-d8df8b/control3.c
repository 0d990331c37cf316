int main(void) {
  int a1[2];
  a1[1] = 1;
  #pragma omp target teams reduction(+: a1[1])
  {}
}
