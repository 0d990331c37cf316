int main(void) {
  int s, t;
  #pragma omp target update from(s) nowait
  #pragma omp target data map(tofrom: t)
  {
    #pragma omp taskwait
  }
}
