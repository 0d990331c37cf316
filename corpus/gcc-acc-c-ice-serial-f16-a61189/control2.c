int main(void) {
  int t;
  double s;
  s = 1;
  #pragma acc serial
  t = (int)s;
}
