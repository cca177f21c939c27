/* What can be typed next in a filter. */
#pragma once

#include "sv-snapshot.h"

typedef struct {
  char *text;          /* ends in a space, unless more may follow at once */
  const char *summary; /* may be empty */
} SvCompletion;

/* Up to @max completions for the end of @typed. Each would replace the bytes from *@start on. Names and keys
 * come from @snapshot. */
GArray *sv_filter_complete (const char *typed, const SvSnapshot *snapshot, guint max, gsize *start);
