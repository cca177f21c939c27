/* What is left of a malformed record. Reading resumes on the record's second line, where the members of a
 * pretty-printed one would each be reported again, and objects in its contents be taken for records. */
#pragma once

#include <glib.h>

/* All zeros means that there is none. Indents are the column of a line's first token. */
typedef struct {
  guint64 n_open; /* brackets that the first line opened and that are not closed yet */
  guint64 indent, member_indent;
  gboolean is_in_string, is_escaped;
} SvDebris;

/* Call after the opening brace, which is on a line with @indent. */
void sv_debris_begin (SvDebris *self, guint64 indent);
/* Follows the first line. Stops at its newline, at @end, or after the record's closing brace. */
const char *sv_debris_skip (SvDebris *self, const char *at, const char *end);
/* Whether the later line that starts with @first belongs to the record. */
gboolean sv_debris_claims_line (SvDebris *self, char first, guint64 indent);
/* Whether @token, outside such lines, closes what the record left open. Other brackets end the debris. */
gboolean sv_debris_claims_token (SvDebris *self, char token);

static inline gboolean
sv_debris_is_open (const SvDebris *self)
{
  return self->n_open > 0;
}
