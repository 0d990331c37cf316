int main(void) {
  int s;
  s = 1;
  #pragma omp target nowait map(tofrom: s)
  {}
  #pragma omp taskwait
}
