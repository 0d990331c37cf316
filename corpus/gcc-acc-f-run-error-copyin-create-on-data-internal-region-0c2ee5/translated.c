int main(void) {
  int s;
  #pragma acc data create(s)
  {}
  #pragma acc data copyin(s)
  #pragma acc serial
  s = 1;
}
