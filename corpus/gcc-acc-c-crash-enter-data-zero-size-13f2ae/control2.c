int main(void) {
  int a[2];
  #pragma acc enter data copyin(a)
}
