int main(void) {
  int s, t;
  s = 0;
  #pragma acc kernels
  for (int i = 0; i < 2; i++) t = (int)(s != 0 ? 1.0 : 0.0);
}
