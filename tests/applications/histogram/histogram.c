/* The spectrum of a simulated detector. The peaks are read from standard input. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define BINS 32
#define MAX_PEAKS 8

struct peak {
  double centre;
  double width;
  int events;
};

static uint64_t state = 88172645463325252ULL;

static double uniform(void) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return (state >> 11) * (1.0 / 9007199254740992.0);
}

/* Nearly normal, by the central limit theorem. */
static double normal(void) {
  double sum = 0.0;
  for (int k = 0; k < 12; k++)
    sum += uniform();
  return sum - 6.0;
}

static int read_peaks(struct peak *peaks) {
  int count = 0;
  while (count < MAX_PEAKS &&
         scanf("%lf %lf %d", &peaks[count].centre, &peaks[count].width, &peaks[count].events) == 3)
    count++;
  return count;
}

static double *simulate(const struct peak *peaks, int count, int *events) {
  *events = 0;
  for (int p = 0; p < count; p++)
    *events += peaks[p].events;
  double *energy = malloc(*events * sizeof(double));
  int next = 0;
  for (int p = 0; p < count; p++)
    for (int e = 0; e < peaks[p].events; e++)
      energy[next++] = peaks[p].centre + peaks[p].width * normal();
  return energy;
}

static void range(const double *energy, int n, double *low, double *high) {
  double lo = energy[0], hi = energy[0];
#pragma omp target teams distribute parallel for reduction(min: lo) reduction(max: hi) \
    map(to: energy[0:n]) map(tofrom: lo, hi)
  for (int i = 0; i < n; i++) {
    if (energy[i] < lo) lo = energy[i];
    if (energy[i] > hi) hi = energy[i];
  }
  *low = lo;
  *high = hi;
}

static void fill(const double *energy, int n, double low, double high, int *counts) {
  double scale = BINS / (high - low);
#pragma omp target teams distribute parallel for map(to: energy[0:n]) map(tofrom: counts[0:BINS])
  for (int i = 0; i < n; i++) {
    int bin = (int)((energy[i] - low) * scale);
    if (bin >= BINS) bin = BINS - 1;
#pragma omp atomic update
    counts[bin] += 1;
  }
}

int main(void) {
  struct peak peaks[MAX_PEAKS];
  int count = read_peaks(peaks), n;
  if (count == 0) {
    fprintf(stderr, "no peaks on standard input\n");
    return 2;
  }
  double *energy = simulate(peaks, count, &n), low, high;
  int counts[BINS] = {0};
  struct timeval before, after;

  gettimeofday(&before, NULL);
#pragma omp target data map(to: energy[0:n])
  {
    range(energy, n, &low, &high);
    fill(energy, n, low, high, counts);
  }
  gettimeofday(&after, NULL);

  printf("%d events between %.3f and %.3f keV\n", n, low, high);
  double entropy = 0.0;
  for (int b = 0; b < BINS; b++) {
    printf("%8.2f %5d ", low + (b + 0.5) * (high - low) / BINS, counts[b]);
    for (int mark = 0; mark < counts[b] / 25; mark++)
      putchar('#');
    putchar('\n');
    if (counts[b] > 0)
      entropy -= (double)counts[b] / n * log((double)counts[b] / n);
  }
  printf("entropy %.12f\n", entropy);
  printf("binned in %ld us\n", (long)((after.tv_sec - before.tv_sec) * 1000000 + after.tv_usec - before.tv_usec));
  free(energy);
  return 0;
}
