int main(void) {
  int a[1];
  a[0] = 1;
  #pragma acc serial reduction(+: a)
  {}
}
