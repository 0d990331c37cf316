int main(void) {
  int a[2];
  #pragma acc data copy(a[0:1])
  #pragma acc serial
  a[0] = 0;
}
