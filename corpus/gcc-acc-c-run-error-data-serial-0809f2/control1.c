int main(void) {
  int a[2];
  #pragma acc serial
  a[0] = 0;
}
