#include "sv-term-head.h"

typedef struct {
  guint64 hash;
  SvText key, value;
} Pair;

static guint64 hash_term (SvText term, guint64 hash, guint depth);
static gboolean equal_terms (SvText a, SvText b, guint depth);

static guint64
hash_number (guint64 number, guint64 hash)
{
  return sv_text_hash ((SvText){ (const char *) &number, sizeof number }, hash);
}

static guint64
get_float_bits (const SvTermHead *head)
{
  double value = sv_term_head_get_float (head);
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

/* Takes the last byte off a binary's data, and returns the bits of it that count, below a marker bit. */
static guint
take_last_bits (SvTermHead *head)
{
  if (head->data.len == 0)
    return 0;
  return (0x100 | (guchar) head->data.data[--head->data.len]) >> (8 - head->last_bits);
}

/* A fun's parts are walked like a tuple's elements. */
static SvTermIter
iterate_parts (SvText term, const SvTermHead *head)
{
  if (head->type != SV_TERM_FUN)
    return sv_term_iterate (term);
  return (SvTermIter){
    .at = head->next, .end = term.data + term.len, .left = head->n_children, .tag = SV_TAG_TUPLE
  };
}

/* The process that made a closure is recorded in it, but is no part of its value. */
static gboolean
is_creator (const SvTermHead *head, gsize part)
{
  return head->tag == SV_TAG_CLOSURE && part == 3;
}

static guint64
hash_pair (SvText key, SvText value, guint depth)
{
  return hash_term (value, hash_term (key, 0, depth + 1), depth + 1);
}

static guint64
hash_children (SvText term, const SvTermHead *head, guint64 hash, guint depth)
{
  SvTermIter iter = iterate_parts (term, head);
  SvText key, value;
  gsize count = 0;

  for (; sv_term_iter_next (&iter, &key, &value); count++) {
    if (key.data != NULL)
      hash += hash_pair (key, value, depth);
    else if (!is_creator (head, count))
      hash = hash_term (value, hash, depth + 1);
  }
  return hash_number (count, iter.tail.data != NULL ? hash_term (iter.tail, hash, depth + 1) : hash);
}

static guint64
hash_term (SvText term, guint64 hash, guint depth)
{
  SvTermIdentity identity;
  SvTermHead head;
  char room[4];

  if (depth > SV_TERM_MAX_DEPTH || !sv_term_read_head (term, &head))
    return hash;
  hash = hash * 31 + head.type;
  switch (head.type) {
  case SV_TERM_INTEGER:
    return sv_text_hash (sv_term_head_get_magnitude (&head, room), hash + head.negative);
  case SV_TERM_FLOAT:
    return hash_number (get_float_bits (&head), hash);
  case SV_TERM_ATOM:
    for (const char *at = head.data.data; at < head.next;)
      hash = (hash ^ sv_term_head_next_char (&head, &at)) * G_GUINT64_CONSTANT (0x100000001B3);
    return hash_number (0, hash);
  case SV_TERM_BINARY:
    hash = hash_number (take_last_bits (&head), hash);
    return sv_text_hash (head.data, hash);
  case SV_TERM_REFERENCE:
  case SV_TERM_PORT:
  case SV_TERM_PID:
    identity = sv_term_head_get_identity (&head);
    return sv_text_hash ((SvText){ (const char *) &identity, sizeof identity },
                         hash_term (head.node, hash, 0));
  default:
    return hash_children (term, &head, hash, depth);
  }
}

guint64
sv_term_hash (SvText term, guint64 seed)
{
  return hash_term (term, seed, 0);
}

static gboolean
equal_atoms (const SvTermHead *a, const SvTermHead *b)
{
  const char *at_a = a->data.data, *at_b = b->data.data;

  while (at_a < a->next && at_b < b->next)
    if (sv_term_head_next_char (a, &at_a) != sv_term_head_next_char (b, &at_b))
      return FALSE;
  return at_a == a->next && at_b == b->next;
}

static gboolean
equal_identities (const SvTermHead *a, const SvTermHead *b)
{
  SvTermIdentity of_a = sv_term_head_get_identity (a), of_b = sv_term_head_get_identity (b);

  return memcmp (&of_a, &of_b, sizeof of_a) == 0 && equal_terms (a->node, b->node, 0);
}

static int
compare_pairs (gconstpointer a, gconstpointer b)
{
  guint64 hash_a = ((const Pair *) a)->hash, hash_b = ((const Pair *) b)->hash;

  return (hash_a > hash_b) - (hash_a < hash_b);
}

static GArray *
sort_pairs (SvText map, guint depth)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  SvTermIter iter = sv_term_iterate (map);

  for (Pair pair; sv_term_iter_next (&iter, &pair.key, &pair.value);) {
    pair.hash = hash_pair (pair.key, pair.value, depth);
    g_array_append_val (pairs, pair);
  }
  g_array_sort (pairs, compare_pairs);
  return pairs;
}

static gboolean
equal_maps (SvText a, SvText b, guint depth)
{
  g_autoptr (GArray) pairs_a = sort_pairs (a, depth);
  g_autoptr (GArray) pairs_b = sort_pairs (b, depth);

  if (pairs_a->len != pairs_b->len)
    return FALSE;
  for (guint i = 0; i < pairs_a->len; i++) {
    const Pair *of_a = &g_array_index (pairs_a, Pair, i), *of_b = &g_array_index (pairs_b, Pair, i);

    if (of_a->hash != of_b->hash || !equal_terms (of_a->key, of_b->key, depth + 1) ||
        !equal_terms (of_a->value, of_b->value, depth + 1))
      return FALSE;
  }
  return TRUE;
}

static gboolean
equal_sequences (const SvTermHead *head, SvTermIter a, SvTermIter b, guint depth)
{
  SvText of_a, of_b;

  for (gsize part = 0; sv_term_iter_next (&a, NULL, &of_a); part++)
    if (!sv_term_iter_next (&b, NULL, &of_b) ||
        !(is_creator (head, part) || equal_terms (of_a, of_b, depth + 1)))
      return FALSE;
  return !sv_term_iter_next (&b, NULL, &of_b) && equal_terms (a.tail, b.tail, depth + 1);
}

static gboolean
equal_terms (SvText a, SvText b, guint depth)
{
  SvTermHead head_a, head_b;
  char room_a[4], room_b[4];

  if (sv_text_equal (a, b))
    return TRUE;
  if (depth > SV_TERM_MAX_DEPTH || !sv_term_read_head (a, &head_a) || !sv_term_read_head (b, &head_b) ||
      head_a.type != head_b.type)
    return FALSE;
  switch (head_a.type) {
  case SV_TERM_INTEGER:
    return head_a.negative == head_b.negative && sv_text_equal (sv_term_head_get_magnitude (&head_a, room_a),
                                                                sv_term_head_get_magnitude (&head_b, room_b));
  case SV_TERM_FLOAT:
    return get_float_bits (&head_a) == get_float_bits (&head_b);
  case SV_TERM_ATOM:
    return equal_atoms (&head_a, &head_b);
  case SV_TERM_BINARY:
    return take_last_bits (&head_a) == take_last_bits (&head_b) && sv_text_equal (head_a.data, head_b.data);
  case SV_TERM_REFERENCE:
  case SV_TERM_PORT:
  case SV_TERM_PID:
    return equal_identities (&head_a, &head_b);
  case SV_TERM_MAP:
    return sv_text_equal (head_a.data, head_b.data) && equal_maps (a, b, depth);
  default:
    return (head_a.type != SV_TERM_FUN || sv_text_equal (head_a.data, head_b.data)) &&
           equal_sequences (&head_a, iterate_parts (a, &head_a), iterate_parts (b, &head_b), depth);
  }
}

gboolean
sv_term_equal (SvText a, SvText b)
{
  if (sv_text_equal (a, b))
    return TRUE;
  /* A walk ends where a term is malformed, so that alone would make it equal to its own beginning. */
  return equal_terms (a, b, 0) && sv_term_check (a) == NULL && sv_term_check (b) == NULL;
}
