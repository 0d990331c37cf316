int main(void) {
  int a[2];
  #pragma acc serial copy(a[0:1])
  a[0] = 0;
}
