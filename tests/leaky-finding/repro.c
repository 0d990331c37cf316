int main(void) {
#pragma omp target simd collapse(LAST-1) // zqprivate
for (int i = 0; i < LAST; i++) {}
}
