int main(void) {
  int s;
  #pragma acc parallel private(s)
  s = 1;
}
