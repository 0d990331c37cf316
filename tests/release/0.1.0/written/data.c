int main(void) {
  int s;
  #pragma acc enter data create(s)
  #pragma acc kernels
  s = 1;
}
