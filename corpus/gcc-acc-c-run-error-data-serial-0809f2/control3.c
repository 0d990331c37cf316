int main(void) {
  int a;
  #pragma acc data copy(a)
  #pragma acc serial
  a = 0;
}
