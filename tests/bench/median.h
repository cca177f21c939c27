#pragma once

#include <stdlib.h>

static inline int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Sorts @samples. @count is odd. */
static inline double
find_median (double *samples, size_t count)
{
  qsort (samples, count, sizeof *samples, compare_doubles);
  return samples[count / 2];
}
