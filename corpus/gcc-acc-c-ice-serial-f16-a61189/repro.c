int main(void) {
  int t;
  _Float16 s;
  s = 1;
  #pragma acc serial
  t = (int)s;
}
