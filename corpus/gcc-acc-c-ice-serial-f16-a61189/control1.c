int main(void) {
  int t, s;
  s = 1;
  #pragma acc serial
  t = s;
}
