int main(void) {
  volatile int zero = 0;
  int s, t, x;
  s = 1 + zero;
  #pragma omp task default(shared)
  {
    #pragma omp target map(tofrom: t)
    {}
    #pragma omp target update if(0 < s) from(x)
  }
  #pragma omp taskwait
}
