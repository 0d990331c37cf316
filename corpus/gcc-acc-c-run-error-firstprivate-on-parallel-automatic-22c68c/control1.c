int main(void) {
  int n;
  n = 1;
  {
    int a[n];
    a[0] = 1;
    #pragma acc parallel firstprivate(a)
    {}
  }
}
