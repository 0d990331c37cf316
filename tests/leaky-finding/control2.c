int main(void) {
#pragma omp target // zqprivate
for (int i = 0; i < LAST; i++) {}
}
