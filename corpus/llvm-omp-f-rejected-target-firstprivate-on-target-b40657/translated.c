int main(void) {
  int s;
  #pragma omp target map(tofrom: s)
  s = 1;
  #pragma omp target firstprivate(s)
  {}
}
