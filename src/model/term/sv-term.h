/* Erlang terms, read in place in the external format.
 *
 * A term is an SvText that holds its bytes without the version byte, as SvEvent.term does. Every function
 * is safe on any bytes: what is malformed has no more children, equals only the same bytes, and prints as
 * "?". */
#pragma once

#include "sv-text.h"

#define SV_TERM_VERSION_BYTE 131
#define SV_TERM_MAX_DEPTH 512
#define SV_TERM_MAX_SIZE ((gsize) 16 * 1024 * 1024)
#define SV_TERM_MAX_SPLIT 8

enum {
  SV_TAG_RECORD = 67,
  SV_TAG_FLOAT = 70,
  SV_TAG_BIT_STRING = 77,
  SV_TAG_COMPRESSED = 80,
  SV_TAG_PID = 88,
  SV_TAG_PORT = 89,
  SV_TAG_REFERENCE = 90,
  SV_TAG_BYTE = 97,
  SV_TAG_INTEGER = 98,
  SV_TAG_TEXT_FLOAT = 99,
  SV_TAG_LATIN1_ATOM = 100,
  SV_TAG_OLDEST_REFERENCE = 101,
  SV_TAG_OLD_PORT = 102,
  SV_TAG_OLD_PID = 103,
  SV_TAG_SMALL_TUPLE = 104,
  SV_TAG_TUPLE = 105,
  SV_TAG_NIL = 106,
  SV_TAG_STRING = 107,
  SV_TAG_LIST = 108,
  SV_TAG_BINARY = 109,
  SV_TAG_SMALL_BIGNUM = 110,
  SV_TAG_BIGNUM = 111,
  SV_TAG_CLOSURE = 112,
  SV_TAG_EXPORT = 113,
  SV_TAG_OLD_REFERENCE = 114,
  SV_TAG_SMALL_LATIN1_ATOM = 115,
  SV_TAG_MAP = 116,
  SV_TAG_ATOM = 118,
  SV_TAG_SMALL_ATOM = 119,
  SV_TAG_WIDE_PORT = 120,
};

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

/* A term, with what sv_term_split_tuple() gives for it. */
typedef struct {
  SvText whole;
  gssize size;
  SvText elements[SV_TERM_MAX_SPLIT];
} SvSplitTerm;

/* Unpacks a term and splits it, in the one walk that checks it. */
const char *sv_term_unpack_split (SvText external, GString *scratch, SvSplitTerm *term);
/* Copies the term's bytes to @room, and makes @copy point there. */
void sv_split_term_copy (const SvSplitTerm *self, char *room, SvSplitTerm *copy);

SvTermType sv_term_decode_type (SvText term);
gboolean sv_term_decode_int (SvText term, gint64 *value);

/* A big-endian number of up to four bytes. */
SV_ALWAYS_INLINE guint32
sv_term_read_number (const char *at, gsize size)
{
  guint32 value = 0;
  guint16 half;

  if (size == sizeof value) {
    memcpy (&value, at, sizeof value);
    return GUINT32_FROM_BE (value);
  }
  if (size == sizeof half) {
    memcpy (&half, at, sizeof half);
    return GUINT16_FROM_BE (half);
  }
  for (gsize i = 0; i < size; i++)
    value = value << 8 | (guchar) at[i];
  return value;
}

/* Readers ask these of every part of every event, so the usual answers are inline. */

SV_ALWAYS_INLINE SvTermType
sv_term_get_type (SvText term)
{
  guchar tag = term.len > 0 ? (guchar) term.data[0] : 0;

  if (tag == SV_TAG_SMALL_ATOM || tag == SV_TAG_LATIN1_ATOM)
    return SV_TERM_ATOM;
  if (tag == SV_TAG_PID)
    return SV_TERM_PID;
  return tag == 0 ? SV_TERM_INVALID : sv_term_decode_type (term);
}

SV_ALWAYS_INLINE gboolean
sv_term_is_process (SvText term)
{
  SvTermType type = sv_term_get_type (term);

  return type == SV_TERM_PID || type == SV_TERM_PORT;
}

/* FALSE for other types, and for an integer that does not fit. */
static inline gboolean
sv_term_get_int (SvText term, gint64 *value)
{
  if (term.len < 2 || term.data[0] != SV_TAG_BYTE)
    return sv_term_decode_int (term, value);
  *value = (guchar) term.data[1];
  return TRUE;
}

/* An atom's bytes, in UTF-8 or in Latin-1. Absent for other types. */
SV_ALWAYS_INLINE SvText
sv_term_get_atom (SvText term)
{
  const guchar *at = (const guchar *) term.data;
  gsize len;

  if (term.len < 2)
    return (SvText){ 0 };
  if (at[0] == SV_TAG_SMALL_ATOM || at[0] == SV_TAG_SMALL_LATIN1_ATOM)
    return at[1] <= term.len - 2 ? (SvText){ term.data + 2, at[1] } : (SvText){ 0 };
  if ((at[0] == SV_TAG_LATIN1_ATOM || at[0] == SV_TAG_ATOM) && term.len >= 3 &&
      (len = sv_term_read_number (term.data + 1, 2)) <= term.len - 3)
    return (SvText){ term.data + 3, len };
  return (SvText){ 0 };
}

/* The same, but absent also for a name that is empty or would need converting to be a text. */
SV_ALWAYS_INLINE SvText
sv_term_get_ascii_atom (SvText term)
{
  SvText name = sv_term_get_atom (term);

  for (gsize i = 0; i < name.len; i++)
    if ((signed char) name.data[i] <= 0)
      return (SvText){ 0 };
  return name.len > 0 ? name : (SvText){ 0 };
}

/* @ascii is not empty. */
SV_ALWAYS_INLINE gboolean
sv_term_is_atom (SvText term, const char *ascii)
{
  SvText name = sv_term_get_atom (term);

  return name.len == strlen (ascii) && name.data != NULL && memcmp (name.data, ascii, strlen (ascii)) == 0;
}

/* A float, or an integer of any size, rounded. */
gboolean sv_term_get_double (SvText term, double *value);
/* FALSE for a bit string that is no whole number of bytes. */
gboolean sv_term_get_binary (SvText term, SvText *bytes);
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
/* FALSE unless @term is a tuple of exactly @count integers that fit. */
gboolean sv_term_get_ints (SvText term, gint64 *values, gsize count);
/* How many children it has, not counting an improper tail. */
gsize sv_term_count (SvText term);

/* Erlang's =:=, however each is encoded: 1 is not 1.0, and a map's order does not matter. */
gboolean sv_term_equal (SvText a, SvText b);
/* Equal terms have equal hashes. */
guint64 sv_term_hash (SvText term, guint64 seed);

/* Appends what io:format's ~0tp prints, as UTF-8 without control characters. A binary of any printable UTF-8
 * is text. Pids, ports and references
 * print as on their own node. Near @max_bytes it ends in an ellipsis, and the result is TRUE. */
gboolean sv_term_print (GString *out, SvText term, gsize max_bytes);
/* The same, as a JSON string. */
void sv_term_print_json (GString *out, SvText term, gsize max_bytes);
/* Appends the characters of an atom, or of a printable string or binary, with no quotes or escapes. For
 * any other term, [] and <<>> included, appends nothing and returns FALSE. */
gboolean sv_term_append_text (GString *out, SvText term);
/* The same, and also for an iolist or other nested text. */
gboolean sv_term_append_nested_text (GString *out, SvText term);
/* Appends Erlang source, in ASCII, that evaluates to exactly @term, which must have passed sv_term_check().
 */
void sv_term_append_source (GString *out, SvText term);
