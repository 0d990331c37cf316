int main(void) {
  int n;
  n = 1;
  {
    int a[n];
    a[0] = 1;
    #pragma acc enter data copyin(n)
    #pragma acc parallel copyin(a)
    {}
  }
}
