int main(void) {
  int a;
  a = 1;
  #pragma acc serial reduction(+: a)
  {}
}
