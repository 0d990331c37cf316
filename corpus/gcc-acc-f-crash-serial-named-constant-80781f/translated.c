int main(void) {
  int s, a[2];
  s = 1;
  #pragma acc serial
  a[0] = s % 1;
}
