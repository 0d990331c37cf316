template <typename T> struct rec_of { T u; };
using rec = rec_of<int>;

int main(void) {
  rec r;
  #pragma omp target map(tofrom: r)
  {}
}
