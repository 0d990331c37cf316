int main(void) {
  volatile int zero = 0;
  int t, s;
  s = 0 + zero;
  #pragma omp target update depend(out: t) from(t) if(s != 0)
}
