struct rec { int *u; };
struct box { struct rec u; };

int main(void) {
  struct box r;
  #pragma omp target map(tofrom: r.u)
  {}
}
