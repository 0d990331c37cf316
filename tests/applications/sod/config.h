#define GAMMA 1.4d0
#define IRHO 1
#define IMOM 2
#define IENE 3
#ifndef CELLS
#define CELLS 100
#endif
