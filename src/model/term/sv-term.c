#include "sv-term-head.h"

#include <zlib.h>

#define MALFORMED "the term is malformed or cut short"
#define TOO_LARGE "the term is larger than 16 MiB"

static const char *
check_with_depth (SvText term)
{
  guint64 outer[SV_TERM_MAX_DEPTH], pending = 1;
  gboolean outer_in_list[SV_TERM_MAX_DEPTH], in_list = FALSE;
  guint depth = 0;

  while (pending > 0) {
    SvTermHead head;

    if (!sv_term_read_head (term, &head))
      return MALFORMED;
    term = sv_text_between (head.next, term.data + term.len);
    pending--;
    if (pending == 0 && in_list && head.tag == SV_TAG_LIST) {
      pending = head.n_children; /* a tail that carries the list on is no deeper */
    } else if (head.n_children > 0) {
      if (depth == SV_TERM_MAX_DEPTH)
        return "the term is nested more than 512 deep";
      outer[depth] = pending;
      outer_in_list[depth++] = in_list;
      pending = head.n_children;
      in_list = head.tag == SV_TAG_LIST;
    }
    while (pending == 0 && depth > 0) {
      pending = outer[--depth];
      in_list = outer_in_list[depth];
    }
  }
  return term.len == 0 ? NULL : "other bytes follow the term";
}

/* Each level takes two bytes or more. */
static gboolean
may_be_too_deep (SvText term)
{
  return term.len / 2 > SV_TERM_MAX_DEPTH;
}

const char *
sv_term_check (SvText term)
{
  if (term.len > SV_TERM_MAX_SIZE)
    return TOO_LARGE;
  if (term.len > 0 && !may_be_too_deep (term) &&
      sv_term_skip (term.data, term.data + term.len) == term.data + term.len)
    return NULL;
  return check_with_depth (term);
}

static const char *
inflate_term (SvText packed, GString *scratch)
{
  /* No deflate stream expands more than this, so a few bytes cannot claim megabytes. */
  const gsize max_ratio = 1032;
  uLongf size = sv_term_read_number (packed.data, 4);

  if (size > SV_TERM_MAX_SIZE)
    return TOO_LARGE;
  if (size / max_ratio > packed.len)
    return MALFORMED;
  g_string_set_size (scratch, size);
  if (uncompress ((Bytef *) scratch->str, &size, (const Bytef *) packed.data + 4, packed.len - 4) != Z_OK ||
      size != scratch->len)
    return "the compressed term is damaged";
  return NULL;
}

SV_ALWAYS_INLINE const char *
unpack_unchecked (SvText external, GString *scratch, SvText *term)
{
  if (external.len < 2 || (guchar) external.data[0] != SV_TERM_VERSION_BYTE)
    return "it is no Erlang term";
  *term = (SvText){ external.data + 1, external.len - 1 };
  if (term->data[0] == SV_TAG_COMPRESSED && term->len > 5) {
    const char *problem = inflate_term ((SvText){ term->data + 1, term->len - 1 }, scratch);

    if (problem != NULL)
      return problem;
    *term = (SvText){ scratch->str, scratch->len };
  }
  return NULL;
}

const char *
sv_term_unpack (SvText external, GString *scratch, SvText *term)
{
  const char *problem = unpack_unchecked (external, scratch, term);

  return problem != NULL ? problem : sv_term_check (*term);
}

const char *
sv_term_unpack_split (SvText external, GString *scratch, SvSplitTerm *term)
{
  const char *problem = unpack_unchecked (external, scratch, &term->whole);
  SvText whole;

  if (problem != NULL)
    return problem;
  whole = term->whole;
  if (whole.len > 2 && whole.data[0] == SV_TAG_SMALL_TUPLE && !may_be_too_deep (whole) &&
      (term->size = (guchar) whole.data[1]) <= SV_TERM_MAX_SPLIT &&
      sv_term_take_run (whole.data + 2, whole.data + whole.len, term->elements, term->size) ==
          whole.data + whole.len) {
    for (gsize i = term->size; i < SV_TERM_MAX_SPLIT; i++)
      term->elements[i] = (SvText){ 0 };
    return NULL;
  }
  if ((problem = sv_term_check (whole)) == NULL)
    term->size = sv_term_split_tuple (whole, term->elements, SV_TERM_MAX_SPLIT);
  return problem;
}

void
sv_split_term_copy (const SvSplitTerm *self, char *room, SvSplitTerm *copy)
{
  const char *start = self->whole.data;

  copy->whole = (SvText){ memcpy (room, start, self->whole.len), self->whole.len };
  copy->size = self->size;
  for (gsize i = 0; i < SV_TERM_MAX_SPLIT; i++) {
    SvText element = self->elements[i];

    copy->elements[i] = (SvText){ element.data != NULL ? room + (element.data - start) : NULL, element.len };
  }
}

SvTermType
sv_term_decode_type (SvText term)
{
  SvTermHead head;

  if (term.len > 0 && term.data[0] == SV_TAG_SMALL_TUPLE)
    return SV_TERM_TUPLE;

  return sv_term_read_head (term, &head) ? head.type : SV_TERM_INVALID;
}

gboolean
sv_term_decode_int (SvText term, gint64 *value)
{
  guint64 magnitude = 0;
  SvTermHead head;

  if (term.len >= 5 && term.data[0] == SV_TAG_INTEGER) {
    *value = (gint32) sv_term_read_number (term.data + 1, 4);
    return TRUE;
  }

  if (!sv_term_read_head (term, &head) || head.type != SV_TERM_INTEGER || head.data.len > sizeof magnitude)
    return FALSE;
  if (head.tag == SV_TAG_BYTE || head.tag == SV_TAG_INTEGER) {
    *value = (gint32) sv_term_read_number (head.data.data, head.data.len);
    return TRUE;
  }
  for (gsize i = head.data.len; i-- > 0;)
    magnitude = magnitude << 8 | (guchar) head.data.data[i];
  if (magnitude > (guint64) G_MAXINT64 + head.negative)
    return FALSE;
  *value = (gint64) (head.negative ? -magnitude : magnitude);
  return TRUE;
}

gboolean
sv_term_get_double (SvText term, double *value)
{
  SvTermHead head;
  SvText magnitude;
  char room[4];

  if (!sv_term_read_head (term, &head) || (head.type != SV_TERM_INTEGER && head.type != SV_TERM_FLOAT))
    return FALSE;
  if (head.type == SV_TERM_FLOAT) {
    *value = sv_term_head_get_float (&head);
    return TRUE;
  }
  magnitude = sv_term_head_get_magnitude (&head, room);
  for (*value = 0; magnitude.len > 0;)
    *value = *value * 256 + (guchar) magnitude.data[--magnitude.len];
  if (head.negative)
    *value = -*value;
  return TRUE;
}

gboolean
sv_term_get_binary (SvText term, SvText *bytes)
{
  SvTermHead head;

  if (!sv_term_read_head (term, &head) || head.type != SV_TERM_BINARY || head.last_bits != 8)
    return FALSE;
  *bytes = head.data;
  return TRUE;
}

SvText
sv_term_get_node (SvText term)
{
  SvTermHead head;

  return sv_term_read_head (term, &head) ? head.node : (SvText){ 0 };
}

static void
enter (SvTermIter *iter, const SvTermHead *head)
{
  iter->tag = head->tag;
  iter->at = head->tag == SV_TAG_STRING ? head->data.data : head->next;
  if (head->tag == SV_TAG_LIST)
    iter->left = head->n_children - 1;
  else if (head->type == SV_TERM_LIST)
    iter->left = head->data.len;
  else
    iter->left = head->tag == SV_TAG_MAP ? head->n_children / 2 : head->n_children;
  if (head->tag == SV_TAG_RECORD)
    iter->field = sv_term_skip (sv_term_skip (head->data.data + 1, head->next), head->next);
}

SvTermIter
sv_term_iterate (SvText term)
{
  SvTermIter iter = { 0 };
  SvTermHead head;

  if (sv_term_read_head (term, &head) && head.type != SV_TERM_FUN) {
    iter.end = term.data + term.len;
    enter (&iter, &head);
  }
  return iter;
}

static gboolean
take_child (SvTermIter *iter, SvText *child)
{
  const char *next = sv_term_skip (iter->at, iter->end);

  if (next == NULL) {
    iter->left = iter->tag = 0;
    return FALSE;
  }
  *child = sv_text_between (iter->at, next);
  iter->at = next;
  return TRUE;
}

static void
enter_tail (SvTermIter *iter)
{
  SvTermHead head;

  if (sv_term_read_head (sv_text_between (iter->at, iter->end), &head) && head.type == SV_TERM_LIST) {
    enter (iter, &head);
    return;
  }
  take_child (iter, &iter->tail);
  iter->tag = 0;
}

/* A string holds bare bytes, so its elements are lent from here. */
#define BYTES_4(n)                                                                                           \
  { SV_TAG_BYTE, n }, { SV_TAG_BYTE, (n) + 1 }, { SV_TAG_BYTE, (n) + 2 },                                    \
  {                                                                                                          \
    SV_TAG_BYTE, (n) + 3                                                                                     \
  }
#define BYTES_16(n) BYTES_4 (n), BYTES_4 ((n) + 4), BYTES_4 ((n) + 8), BYTES_4 ((n) + 12)
#define BYTES_64(n) BYTES_16 (n), BYTES_16 ((n) + 16), BYTES_16 ((n) + 32), BYTES_16 ((n) + 48)
static const guint8 byte_terms[256][2] = { BYTES_64 (0), BYTES_64 (64), BYTES_64 (128), BYTES_64 (192) };

gboolean
sv_term_iter_next (SvTermIter *iter, SvText *key, SvText *value)
{
  SvText map_key = { 0 };

  while (iter->left == 0 && iter->tag == SV_TAG_LIST)
    enter_tail (iter);
  if (iter->left == 0)
    return FALSE;
  iter->left--;
  if (iter->tag == SV_TAG_STRING)
    *value = (SvText){ (const char *) byte_terms[(guchar) *iter->at++], 2 };
  else if ((iter->tag == SV_TAG_MAP && !take_child (iter, &map_key)) || !take_child (iter, value))
    return FALSE;
  if (iter->tag == SV_TAG_RECORD) {
    map_key = sv_text_between (iter->field, sv_term_skip (iter->field, iter->end));
    iter->field += map_key.len;
  }
  if (key != NULL)
    *key = map_key;
  return TRUE;
}

gssize
sv_term_split_tuple (SvText term, SvText *elements, gsize n_elements)
{
  guchar tag = term.len > 0 ? (guchar) term.data[0] : 0;
  gsize head_size = tag == SV_TAG_SMALL_TUPLE ? 2 : 5, n_taken = 0;
  gssize size = -1;

  if ((tag == SV_TAG_SMALL_TUPLE || tag == SV_TAG_TUPLE) && term.len >= head_size) {
    const char *at = term.data + head_size, *end = term.data + term.len;
    gboolean is_whole;

    size = tag == SV_TAG_SMALL_TUPLE ? (guchar) term.data[1] : sv_term_read_number (term.data + 1, 4);
    n_taken = MIN ((gsize) size, n_elements);
    /* The last element, often the largest, ends where the tuple does and needs no walk. */
    is_whole = size > 0 && n_taken == (gsize) size;
    if ((at = sv_term_take_run (at, end, elements, n_taken - is_whole)) == NULL) {
      size = -1;
      n_taken = 0;
    } else if (is_whole) {
      elements[size - 1] = sv_text_between (at, end);
    }
  }
  while (n_taken < n_elements)
    elements[n_taken++] = (SvText){ 0 };
  return size;
}

gboolean
sv_term_get_ints (SvText term, gint64 *values, gsize count)
{
  const char *at, *end;

  if (term.len >= 2 && term.data[0] == SV_TAG_SMALL_TUPLE && (guchar) term.data[1] == count)
    at = term.data + 2;
  else if (term.len >= 5 && term.data[0] == SV_TAG_TUPLE && sv_term_read_number (term.data + 1, 4) == count)
    at = term.data + 5;
  else
    return FALSE;
  for (end = term.data + term.len; count > 0; count--, values++) {
    if (end - at >= 5 && *at == SV_TAG_INTEGER) {
      *values = (gint32) sv_term_read_number (at + 1, 4);
      at += 5;
    } else if (end - at >= 2 && *at == SV_TAG_BYTE) {
      *values = (guchar) at[1];
      at += 2;
    } else if (!sv_term_decode_int (sv_text_between (at, end), values) ||
               (at = sv_term_skip (at, end)) == NULL) {
      return FALSE;
    }
  }
  return TRUE;
}

gsize
sv_term_count (SvText term)
{
  SvTermIter iter = sv_term_iterate (term);
  gsize count = 0;

  for (SvText child; sv_term_iter_next (&iter, NULL, &child);)
    count++;
  return count;
}
