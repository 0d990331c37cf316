int s;

int main(void) {
  int t;
  s = 1;
  #pragma omp target map(tofrom: s) defaultmap(none: aggregate)
  t = s;
}
