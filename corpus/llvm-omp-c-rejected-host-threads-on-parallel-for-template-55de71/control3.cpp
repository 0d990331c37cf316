int main(void) {
  int a_object[2]; auto &a = a_object;
  #pragma omp target enter data map(to: a)
  #pragma omp parallel for
  for (int i = 0; i < 2; i++)
    {
      struct Kernel {
        int i;
        void Run(decltype(a) &a) {
          #pragma omp target
          a[i] = 1;
        }
      };
      Kernel{i}.Run(a);
    }
}
