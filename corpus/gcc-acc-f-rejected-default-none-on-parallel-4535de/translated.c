int main(void) {
  #pragma acc parallel default(none)
  for (int i = 0; i < 2; i++)
    #pragma acc loop
    for (int j = 0; j < 2; j++) {}
}
