template <typename T>
static void main_as(void) {
  T a_object[2]; auto &a = a_object;
  #pragma omp target enter data map(to: a)
  #pragma omp parallel for
  for (T i = 0; i < 2; i++)
    #pragma omp target
    a[i] = 1;
}
int main(void) {
  main_as<int>();
}
