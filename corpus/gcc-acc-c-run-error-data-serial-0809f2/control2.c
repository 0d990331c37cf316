int main(void) {
  int a[2];
  #pragma acc data copy(a)
  #pragma acc serial
  a[0] = 0;
}
