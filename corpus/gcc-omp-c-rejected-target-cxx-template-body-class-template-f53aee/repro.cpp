template <typename T> struct rec_of { T u; };
using rec = rec_of<int>;

template <typename T>
static void main_as(void) {
  rec r;
  #pragma omp target map(tofrom: r)
  {}
}
int main(void) {
  main_as<int>();
}
