struct rec { int u; };

int main(void) {
  struct rec r;
  #pragma omp target map(tofrom: r)
  {}
}
