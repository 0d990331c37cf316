int main(void) {
  int s;
  #pragma acc kernels
  s = 1;
}
