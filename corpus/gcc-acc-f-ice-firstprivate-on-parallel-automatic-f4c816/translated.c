int main(void) {
  int a[1];
  for (int k = 0; k < 1; k++) a[k] = 1;
  #pragma acc parallel firstprivate(a)
  a[0] = 1;
}
