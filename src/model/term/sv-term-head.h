/* The part of an encoded term that comes before its children. Private to this folder. */
#pragma once

#include "sv-term.h"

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

#define SV_TERM_MAX_WORDS 5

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

static inline guint32
sv_term_read_number (const char *at, gsize size)
{
  guint32 value = 0;

  for (gsize i = 0; i < size; i++)
    value = value << 8 | (guchar) at[i];
  return value;
}

static inline gboolean
sv_term_head_is_latin1 (const SvTermHead *atom)
{
  return atom->tag == SV_TAG_LATIN1_ATOM || atom->tag == SV_TAG_SMALL_LATIN1_ATOM;
}

/* FALSE if the tag is unknown or the bytes end too soon. */
gboolean sv_term_read_head (SvText term, SvTermHead *head);
/* Where the term that starts at @at ends, or NULL. */
const char *sv_term_skip (const char *at, const char *end);
SvTermIdentity sv_term_head_get_identity (const SvTermHead *head);
/* An integer's magnitude, lowest byte first and without leading zeros. May point into @room. */
SvText sv_term_head_get_magnitude (const SvTermHead *head, char room[4]);
double sv_term_head_get_float (const SvTermHead *head);
/* Reads a character of an atom's name, and steps over it. A byte that is not UTF-8 gives U+FFFD. */
gunichar sv_term_head_next_char (const SvTermHead *atom, const char **cursor);
