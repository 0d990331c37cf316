#include <stdlib.h>
#include <sys/time.h>

#include "graph.h"

static unsigned next_random(unsigned *seed) {
  *seed = *seed * 1664525u + 1013904223u;
  return *seed >> 8;
}

void graph_generate(struct graph *g, int pages, unsigned seed) {
  g->pages = pages;
  g->links = 0;
  g->first = malloc((pages + 1) * sizeof(int));
  g->source = malloc(12 * pages * sizeof(int));
  g->degree = calloc(pages, sizeof(int));
  for (int page = 0; page < pages; page++) {
    int incoming = 1 + next_random(&seed) % 12;
    g->first[page] = g->links;
    for (int k = 0; k < incoming; k++) {
      /* A ring makes sure that every page links somewhere. */
      int from = k == 0 ? (page + 1) % pages : (int)(next_random(&seed) % pages);
      g->source[g->links++] = from;
      g->degree[from]++;
    }
  }
  g->first[pages] = g->links;
}

void graph_free(struct graph *g) {
  free(g->first);
  free(g->source);
  free(g->degree);
}

double wall_seconds(void) {
  struct timeval t;
  gettimeofday(&t, NULL);
  return t.tv_sec + 1e-6 * t.tv_usec;
}
