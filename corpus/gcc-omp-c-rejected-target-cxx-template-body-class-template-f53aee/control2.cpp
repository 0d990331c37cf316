struct rec { int u; };

template <typename T>
static void main_as(void) {
  rec r;
  #pragma omp target map(tofrom: r)
  {}
}
int main(void) {
  main_as<int>();
}
