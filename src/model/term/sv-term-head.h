/* The part of an encoded term that comes before its children. Private to this folder. */
#pragma once

#include "sv-term.h"

#define SV_TERM_MAX_WORDS 5
/* What follows the node in a pid. */
#define SV_TERM_PID_FIELDS_SIZE 12

typedef struct {
  SvTermType type;
  guint8 tag;
  guint8 last_bits; /* of a binary: 1 to 8 */
  gboolean negative;
  /* An atom's name, a string's or a binary's bytes, a number's digits, or the fixed fields of a closure, a
   * pid, a port or a reference. For a record: a byte of flags, then its module, name and fields as atoms. */
  SvText data;
  SvText node;
  /* The terms that follow: elements, keys and values, a list's tail, or the parts of a fun. */
  guint64 n_children;
  const char *next;
} SvTermHead;

/* What tells one pid, port or reference of a node from another. */
typedef struct {
  guint32 creation, n_words;
  guint32 words[SV_TERM_MAX_WORDS];
} SvTermIdentity;

static inline gboolean
sv_term_head_is_latin1 (const SvTermHead *atom)
{
  return atom->tag == SV_TAG_LATIN1_ATOM || atom->tag == SV_TAG_SMALL_LATIN1_ATOM;
}

/* FALSE if the tag is unknown or the bytes end too soon. */
gboolean sv_term_read_head (SvText term, SvTermHead *head);
/* Where the term that starts at @at ends, or NULL. */
const char *sv_term_skip (const char *at, const char *end);
/* The same for @count terms in a row, each of which is stored in @terms. */
const char *sv_term_take_run (const char *start, const char *end, SvText *terms, gsize count);
SvTermIdentity sv_term_head_get_identity (const SvTermHead *head);
/* An integer's magnitude, lowest byte first and without leading zeros. May point into @room. */
SvText sv_term_head_get_magnitude (const SvTermHead *head, char room[4]);
double sv_term_head_get_float (const SvTermHead *head);
/* Reads a character of an atom's name, and steps over it. A byte that is not UTF-8 gives U+FFFD. */
gunichar sv_term_head_next_char (const SvTermHead *atom, const char **cursor);
