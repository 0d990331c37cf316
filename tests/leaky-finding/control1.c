int main(void) {
#pragma omp target simd // zqprivate
for (int i = 0; i < LAST; i++) {}
}
