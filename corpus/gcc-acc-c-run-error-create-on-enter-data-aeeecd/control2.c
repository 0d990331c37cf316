int main(void) {
  int s;
  #pragma acc enter data create(s)
  #pragma acc parallel
  s = 1;
}
