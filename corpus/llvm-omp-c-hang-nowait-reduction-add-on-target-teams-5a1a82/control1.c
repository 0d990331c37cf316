int main(void) {
  int s;
  s = 1;
  #pragma omp target teams reduction(+: s)
  {}
  #pragma omp taskwait
}
