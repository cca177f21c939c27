/* Passes over a value that is malformed, too large or of no interest, without keeping any of it. */
#pragma once

#include <glib.h>

/* All zeros is the state just before the value. */
typedef struct {
  guint64 n_objects, n_arrays; /* that are open */
  gboolean is_in_string, is_escaped;
  char previous; /* the last byte that was not space */
} SvJsonSkip;

/* Follows one more byte. Returns FALSE if the value ended before @c. */
gboolean sv_json_skip_byte (SvJsonSkip *self, char c);
