#pragma once

/* For each page, the pages that link to it. */
struct graph {
  int pages;
  int links;
  int *first;
  int *source;
  int *degree;
};

void graph_generate(struct graph *g, int pages, unsigned seed);
void graph_free(struct graph *g);
double wall_seconds(void);
