/* Erlang terms, read in place in the external format.
 *
 * A term is an SvText that holds its bytes without the version byte, as SvEvent.term does. Every function
 * is safe on any bytes: what is malformed is of type SV_TERM_INVALID, has no more children, equals only
 * the same bytes, and prints as "?". */
#pragma once

#include "sv-text.h"

#define SV_TERM_VERSION_BYTE 131
#define SV_TERM_MAX_DEPTH 512
#define SV_TERM_MAX_SIZE ((gsize) 16 * 1024 * 1024)

typedef enum {
  SV_TERM_INVALID,
  SV_TERM_INTEGER,
  SV_TERM_FLOAT,
  SV_TERM_ATOM,
  SV_TERM_REFERENCE,
  SV_TERM_FUN,
  SV_TERM_PORT,
  SV_TERM_PID,
  SV_TERM_TUPLE,
  SV_TERM_MAP,    /* also native records, whose keys are their fields' names */
  SV_TERM_LIST,   /* also [] and strings */
  SV_TERM_BINARY, /* also bit strings */
} SvTermType;

/* Returns NULL if @term is exactly one well-formed term within the limits, or else a static reason. */
const char *sv_term_check (SvText term);
/* Takes the result of term_to_binary, compressed or not, and checks it likewise. @term then points into
 * @external or into @scratch. */
const char *sv_term_unpack (SvText external, GString *scratch, SvText *term);

SvTermType sv_term_get_type (SvText term);
/* FALSE for other types, and for an integer that does not fit. */
gboolean sv_term_get_int (SvText term, gint64 *value);
/* A float, or an integer of any size, rounded. */
gboolean sv_term_get_double (SvText term, double *value);
/* FALSE for a bit string that is no whole number of bytes. */
gboolean sv_term_get_binary (SvText term, SvText *bytes);
gboolean sv_term_is_atom (SvText term, const char *ascii);
/* The atom that names the node of a pid, port or reference. Absent for other types. */
SvText sv_term_get_node (SvText term);

/* Walks the elements of a tuple or a list, or the pairs of a map. Other terms have no children. */
typedef struct {
  /* Once a list has been walked to its end: its tail if it is improper, else absent. */
  SvText tail;
  /*< private >*/
  const char *at, *end, *field;
  guint32 left;
  guint8 tag;
} SvTermIter;

SvTermIter sv_term_iterate (SvText term);
/* @key may be NULL, and is absent but in a map. The characters of a string come as integers. */
gboolean sv_term_iter_next (SvTermIter *iter, SvText *key, SvText *value);
/* Returns the size of a tuple, or -1 for any other term. Stores its first elements, and makes the rest of
 * the @n_elements absent. */
gssize sv_term_split_tuple (SvText term, SvText *elements, gsize n_elements);
/* How many children it has, not counting an improper tail. */
gsize sv_term_count (SvText term);

/* Erlang's =:=, however each is encoded: 1 is not 1.0, and a map's order does not matter. */
gboolean sv_term_equal (SvText a, SvText b);
/* Equal terms have equal hashes. */
guint64 sv_term_hash (SvText term, guint64 seed);

/* Appends what io:format's ~0p prints, as UTF-8 without control characters. Pids, ports and references
 * print as on their own node. Near @max_bytes it ends in an ellipsis, and the result is TRUE. */
gboolean sv_term_print (GString *out, SvText term, gsize max_bytes);
/* Appends the characters of an atom, or of a printable string or binary, with no quotes or escapes. For
 * any other term, [] and <<>> included, appends nothing and returns FALSE. */
gboolean sv_term_append_text (GString *out, SvText term);
/* Appends Erlang source, in ASCII, that evaluates to exactly @term, which must have passed sv_term_check().
 */
void sv_term_append_source (GString *out, SvText term);
