int main(void) {
  int n;
  n = 3;
  {
    int a[n];
    #pragma acc parallel
    for (int i = 0; i < 2; i++)
      #pragma acc loop private(a)
      for (int j = 0; j < 2; j++) a[2] = 1;
  }
}
