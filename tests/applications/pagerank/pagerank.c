/* PageRank by repeated sparse products, with the host's work overlapping the device's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "graph.h"

#define DAMPING 0.85
#define ITERATIONS 12

static int best_page(const double *rank, int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (rank[i] > rank[best])
      best = i;
  return best;
}

int main(void) {
  struct graph g;
  graph_generate(&g, 600, 2024u);
  int n = g.pages, m = g.links;
  int *first = g.first, *source = g.source, *degree = g.degree;
  double *rank = malloc(n * sizeof(double)), *share = malloc(n * sizeof(double));
  for (int i = 0; i < n; i++)
    rank[i] = 1.0 / n;
  printf("%d pages, %d links\n", n, m);

#pragma acc enter data copyin(first[0:n+1], source[0:m], degree[0:n], rank[0:n]) create(share[0:n])
  for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
    double start = wall_seconds(), change = 0.0;
#pragma acc parallel loop async(1) present(rank[0:n], degree[0:n], share[0:n])
    for (int i = 0; i < n; i++)
      share[i] = rank[i] / degree[i];
#pragma acc wait(1)
#pragma acc parallel loop gang reduction(+: change) present(first[0:n+1], source[0:m], rank[0:n], share[0:n])
    for (int i = 0; i < n; i++) {
      double sum = 0.0;
#pragma acc loop vector reduction(+: sum)
      for (int k = first[i]; k < first[i + 1]; k++)
        sum += share[source[k]];
      double next = (1.0 - DAMPING) / n + DAMPING * sum;
      change += fabs(next - rank[i]);
      rank[i] = next;
    }
    printf("iteration %2d: change %.12e (%.3f ms)\n", iteration, change, 1e3 * (wall_seconds() - start));
  }
#pragma acc exit data copyout(rank[0:n]) delete(first[0:n+1], source[0:m], degree[0:n], share[0:n])

  double total = 0.0;
  for (int i = 0; i < n; i++)
    total += rank[i];
  int best = best_page(rank, n);
  printf("page %d leads with %.10f\n", best, rank[best]);
  printf("sum of ranks - 1 = %.3e\n", total - 1.0);
  free(rank);
  free(share);
  graph_free(&g);
  return 0;
}
