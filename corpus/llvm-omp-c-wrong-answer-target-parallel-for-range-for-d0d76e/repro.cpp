#include <stdio.h>
#pragma omp declare target
struct Range { int first, last; };
inline Range begin(Range range) { return range; }
inline int end(Range range) { return range.last; }
inline bool operator!=(Range range, int last) { return range.first <= last; }
inline void operator++(Range &range) { range.first++; }
inline int operator*(Range range) { return range.first; }
#pragma omp end declare target

int main(void) {
  float a[3];
  for (int k1 = 0; k1 < 3; k1++) a[k1] = 8;
  #pragma omp target parallel for
  for (int i = 0; i < 2; i++)
    for (int j : Range{0, 2}) {
      for (int k = 0; k < 2; k++) a[i] = 0;
    }
  long h = 0;
  for (int k1 = 0; k1 < 3; k1++) h += (long)a[k1];
  printf("a %ld\n", h);
}
