#include "sv-term-head.h"

#include <math.h>

#define TEXT_FLOAT_SIZE 31
#define CLOSURE_FIELDS_SIZE (4 + 1 + 16 + 4 + 4)
#define CLOSURE_PARTS 4 /* module, old index, old hash, creator */
#define EXPORT_PARTS 3

static inline gboolean
take_data (SvTermHead *head, const char *end, SvTermType type, gsize size)
{
  if (size > (gsize) (end - head->next))
    return FALSE;
  head->type = type;
  head->data = (SvText){ head->next, size };
  head->next += size;
  return TRUE;
}

static inline gboolean
take_number (SvTermHead *head, const char *end, gsize size, guint32 *number)
{
  if (size > (gsize) (end - head->next))
    return FALSE;
  *number = sv_term_read_number (head->next, size);
  head->next += size;
  return TRUE;
}

static inline gboolean
take_counted (SvTermHead *head, const char *end, SvTermType type, gsize count_size)
{
  guint32 count;

  return take_number (head, end, count_size, &count) && take_data (head, end, type, count);
}

static inline gboolean
take_container (SvTermHead *head, const char *end, SvTermType type, gsize count_size)
{
  guint32 count;

  if (!take_number (head, end, count_size, &count))
    return FALSE;
  head->type = type;
  head->n_children = type == SV_TERM_MAP ? (guint64) count * 2 : (guint64) count + (type == SV_TERM_LIST);
  return TRUE;
}

static gboolean
take_bignum (SvTermHead *head, const char *end, gsize count_size)
{
  guint32 count, sign;

  if (!take_number (head, end, count_size, &count) || !take_number (head, end, 1, &sign) ||
      !take_data (head, end, SV_TERM_INTEGER, count))
    return FALSE;
  while (head->data.len > 0 && head->data.data[head->data.len - 1] == 0)
    head->data.len--;
  head->negative = sign != 0 && head->data.len > 0;
  return TRUE;
}

static gboolean
take_bit_string (SvTermHead *head, const char *end)
{
  guint32 count, bits;

  if (!take_number (head, end, 4, &count) || !take_number (head, end, 1, &bits) || bits > 8 ||
      (bits == 0) != (count == 0))
    return FALSE;
  head->last_bits = count > 0 ? bits : 8;
  return take_data (head, end, SV_TERM_BINARY, count);
}

static gboolean
take_atom (SvTermHead *head, const char *end)
{
  guint32 tag;

  if (!take_number (head, end, 1, &tag))
    return FALSE;
  if (tag != SV_TAG_ATOM && tag != SV_TAG_LATIN1_ATOM && tag != SV_TAG_SMALL_ATOM &&
      tag != SV_TAG_SMALL_LATIN1_ATOM)
    return FALSE;
  return take_counted (head, end, SV_TERM_ATOM, tag == SV_TAG_ATOM || tag == SV_TAG_LATIN1_ATOM ? 2 : 1);
}

static gboolean
take_record (SvTermHead *head, const char *end)
{
  guint32 n_fields;
  const char *start;

  if (!take_number (head, end, 4, &n_fields) || !take_data (head, end, SV_TERM_MAP, 1))
    return FALSE;
  start = head->data.data;
  for (guint64 i = 0; i < (guint64) n_fields + 2; i++)
    if (!take_atom (head, end))
      return FALSE;
  head->type = SV_TERM_MAP;
  head->data = sv_text_between (start, head->next);
  head->n_children = n_fields;
  return TRUE;
}

static gboolean
take_node_and_data (SvTermHead *head, const char *end, SvTermType type, gsize size)
{
  const char *start = head->next;

  if (!take_atom (head, end))
    return FALSE;
  head->node = sv_text_between (start, head->next);
  return take_data (head, end, type, size);
}

static gboolean
take_reference (SvTermHead *head, const char *end, gsize creation_size)
{
  guint32 n_words;

  return take_number (head, end, 2, &n_words) && n_words <= SV_TERM_MAX_WORDS &&
         take_node_and_data (head, end, SV_TERM_REFERENCE, creation_size + 4 * n_words);
}

static gboolean
take_closure (SvTermHead *head, const char *end)
{
  if (!take_data (head, end, SV_TERM_FUN, CLOSURE_FIELDS_SIZE))
    return FALSE;
  head->n_children = CLOSURE_PARTS + (guint64) sv_term_read_number (head->next - 4, 4);
  /* The first field is the size of the encoding, which is no part of the value. */
  head->data = sv_text_between (head->data.data + 4, head->next);
  return TRUE;
}

static gboolean
read_head (const char *at, const char *end, SvTermHead *head)
{
  /* A list of no elements is just its tail. */
  while (G_UNLIKELY (end - at > 5 && *at == SV_TAG_LIST && sv_term_read_number (at + 1, 4) == 0))
    at += 5;
  if (at == end)
    return FALSE;
  *head = (SvTermHead){ .tag = (guint8) *at, .last_bits = 8, .next = at + 1 };

  switch (head->tag) {
  case SV_TAG_BYTE:
    return take_data (head, end, SV_TERM_INTEGER, 1);
  case SV_TAG_INTEGER:
    head->negative = end - at > 1 && (at[1] & 0x80) != 0;
    return take_data (head, end, SV_TERM_INTEGER, 4);
  case SV_TAG_SMALL_BIGNUM:
    return take_bignum (head, end, 1);
  case SV_TAG_BIGNUM:
    return take_bignum (head, end, 4);
  case SV_TAG_FLOAT:
  case SV_TAG_TEXT_FLOAT:
    return take_data (head, end, SV_TERM_FLOAT, head->tag == SV_TAG_FLOAT ? 8 : TEXT_FLOAT_SIZE) &&
           isfinite (sv_term_head_get_float (head));
  case SV_TAG_ATOM:
  case SV_TAG_LATIN1_ATOM:
    return take_counted (head, end, SV_TERM_ATOM, 2);
  case SV_TAG_SMALL_ATOM:
  case SV_TAG_SMALL_LATIN1_ATOM:
    return take_counted (head, end, SV_TERM_ATOM, 1);
  case SV_TAG_SMALL_TUPLE:
    return take_container (head, end, SV_TERM_TUPLE, 1);
  case SV_TAG_TUPLE:
    return take_container (head, end, SV_TERM_TUPLE, 4);
  case SV_TAG_MAP:
    return take_container (head, end, SV_TERM_MAP, 4);
  case SV_TAG_RECORD:
    return take_record (head, end);
  case SV_TAG_NIL:
    return take_data (head, end, SV_TERM_LIST, 0);
  case SV_TAG_STRING:
    return take_counted (head, end, SV_TERM_LIST, 2);
  case SV_TAG_LIST:
    return take_container (head, end, SV_TERM_LIST, 4);
  case SV_TAG_BINARY:
    return take_counted (head, end, SV_TERM_BINARY, 4);
  case SV_TAG_BIT_STRING:
    return take_bit_string (head, end);
  case SV_TAG_PID:
    return take_node_and_data (head, end, SV_TERM_PID, SV_TERM_PID_FIELDS_SIZE);
  case SV_TAG_OLD_PID:
    return take_node_and_data (head, end, SV_TERM_PID, 9);
  case SV_TAG_WIDE_PORT:
    return take_node_and_data (head, end, SV_TERM_PORT, 12);
  case SV_TAG_PORT:
    return take_node_and_data (head, end, SV_TERM_PORT, 8);
  case SV_TAG_OLD_PORT:
    return take_node_and_data (head, end, SV_TERM_PORT, 5);
  case SV_TAG_REFERENCE:
    return take_reference (head, end, 4);
  case SV_TAG_OLD_REFERENCE:
    return take_reference (head, end, 1);
  case SV_TAG_OLDEST_REFERENCE:
    return take_node_and_data (head, end, SV_TERM_REFERENCE, 5);
  case SV_TAG_CLOSURE:
    return take_closure (head, end);
  case SV_TAG_EXPORT:
    head->n_children = EXPORT_PARTS;
    return take_data (head, end, SV_TERM_FUN, 0);
  default:
    return FALSE;
  }
}

gboolean
sv_term_read_head (SvText term, SvTermHead *head)
{
  return term.len > 0 && read_head (term.data, term.data + term.len, head);
}

typedef struct {
  gsize size; /* more than there is, if the head is malformed */
  guint64 n_children;
} Step;

G_GNUC_NO_INLINE static Step
measure_any_head (const char *at, const char *end)
{
  SvTermHead head;

  return read_head (at, end, &head) ? (Step){ head.next - at, head.n_children } : (Step){ end - at + 1 };
}

/* Where the term at @at ends, or more than 0 if it is malformed. Places count back from @end, so that a step
 * too far makes no pointer. The commonest heads are read without filling in an SvTermHead, which is several
 * times faster. */
SV_ALWAYS_INLINE gint64
skip (gint64 at, const char *end)
{
  static const guint8 fixed_sizes[256] = { [SV_TAG_BYTE] = 2, [SV_TAG_INTEGER] = 5, [SV_TAG_NIL] = 1 };
  const gint64 longest_head = 5;
  guint64 pending = 1;

  do {
    guchar tag;

    if (G_UNLIKELY (at > -longest_head)) {
      if (at >= 0)
        return 1;
      tag = fixed_sizes[(guchar) end[at]] != 0 ? (guchar) end[at] : 0;
    } else {
      tag = (guchar) end[at];
    }
    if (fixed_sizes[tag] != 0) {
      at += fixed_sizes[tag];
    } else if (tag == SV_TAG_LATIN1_ATOM) {
      at += 3 + (gint64) sv_term_read_number (end + at + 1, 2);
    } else if (tag == SV_TAG_SMALL_TUPLE) {
      pending += (guchar) end[at + 1];
      at += 2;
    } else if (tag == SV_TAG_SMALL_ATOM) {
      at += 2 + (gint64) (guchar) end[at + 1];
    } else if (tag == SV_TAG_LIST) {
      pending += (guint64) sv_term_read_number (end + at + 1, 4) + 1;
      at += 5;
    } else if (tag == SV_TAG_BINARY) {
      at += 5 + (gint64) sv_term_read_number (end + at + 1, 4);
    } else if (tag == SV_TAG_PID && end[at + 1] == SV_TAG_LATIN1_ATOM) {
      at += 4 + (gint64) sv_term_read_number (end + at + 2, 2) + SV_TERM_PID_FIELDS_SIZE;
    } else if (tag == SV_TAG_PID && end[at + 1] == SV_TAG_SMALL_ATOM) {
      at += 3 + (gint64) (guchar) end[at + 2] + SV_TERM_PID_FIELDS_SIZE;
    } else {
      Step step = measure_any_head (end + at, end);

      at += (gint64) step.size;
      pending += step.n_children;
    }
  } while (--pending > 0);
  return at;
}

const char *
sv_term_skip (const char *at, const char *end)
{
  gint64 next = skip (at - end, end);

  return next <= 0 ? end + next : NULL;
}

const char *
sv_term_take_run (const char *start, const char *end, SvText *terms, gsize count)
{
  gint64 at = start - end;

  for (; count > 0; count--) {
    gint64 next = skip (at, end);

    if (next > 0)
      return NULL;
    *terms++ = (SvText){ end + at, next - at };
    at = next;
  }
  return end + at;
}

SvTermIdentity
sv_term_head_get_identity (const SvTermHead *head)
{
  /* A size that is no multiple of four has the one-byte creation of old releases. */
  gsize creation_size = head->data.len % 4 != 0 ? 1 : 4, words_size = head->data.len - creation_size;
  gboolean creation_first = head->tag == SV_TAG_REFERENCE || head->tag == SV_TAG_OLD_REFERENCE;
  const char *words = head->data.data + (creation_first ? creation_size : 0);
  SvTermIdentity identity = {
    sv_term_read_number (head->data.data + (creation_first ? 0 : words_size), creation_size),
  };

  if (head->type == SV_TERM_PORT && head->tag != SV_TAG_WIDE_PORT)
    identity.n_words = 1; /* the upper half of its number */
  for (gsize at = 0; at < words_size; at += 4)
    identity.words[identity.n_words++] = sv_term_read_number (words + at, 4);
  return identity;
}

SvText
sv_term_head_get_magnitude (const SvTermHead *head, char room[4])
{
  gsize size = 0;
  guint32 value;

  if (head->tag != SV_TAG_BYTE && head->tag != SV_TAG_INTEGER)
    return head->data;
  value = sv_term_read_number (head->data.data, head->data.len);
  for (value = head->negative ? -value : value; value != 0; value >>= 8)
    room[size++] = (char) value;
  return (SvText){ room, size };
}

double
sv_term_head_get_float (const SvTermHead *head)
{
  char text[TEXT_FLOAT_SIZE + 1] = "";
  guint64 bits;
  double value;

  if (head->tag == SV_TAG_TEXT_FLOAT)
    return g_ascii_strtod (memcpy (text, head->data.data, TEXT_FLOAT_SIZE), NULL);
  memcpy (&bits, head->data.data, sizeof bits);
  bits = GUINT64_FROM_BE (bits);
  memcpy (&value, &bits, sizeof value);
  return value;
}

gunichar
sv_term_head_next_char (const SvTermHead *atom, const char **cursor)
{
  const char *at = (*cursor)++;
  gunichar c = (guchar) *at;

  if (c < 0x80 || sv_term_head_is_latin1 (atom))
    return c;
  c = g_utf8_get_char_validated (at, atom->data.data + atom->data.len - at);
  if (!g_unichar_validate (c))
    return 0xFFFD;
  *cursor = g_utf8_next_char (at);
  return c;
}
