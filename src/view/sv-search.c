#include "sv-search.h"

#include "sv-json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define VECTOR_SIZE 16
#define MAX_SHORT_TEXT 512

struct _SvMatcher {
  GString *needle; /* in lower case */
  GString *folded, *unescaped;
};

struct _SvHits {
  SvRows *rows;
  char *needle;
  SvRowSet *set;
};

/* Fails, with @out spoilt, unless @text is ASCII and fills a vector. */
static gboolean
fold_ascii (SvText text, char *out)
{
#ifdef __SSE2__
  int high_bits = text.len < VECTOR_SIZE;

  for (gsize done = 0; done < text.len && high_bits == 0; done += VECTOR_SIZE) {
    gsize at = MIN (done, text.len - VECTOR_SIZE);
    __m128i bytes = _mm_loadu_si128 ((const __m128i *) (text.data + at));
    __m128i is_upper = _mm_and_si128 (_mm_cmpgt_epi8 (bytes, _mm_set1_epi8 ('A' - 1)),
                                      _mm_cmplt_epi8 (bytes, _mm_set1_epi8 ('Z' + 1)));

    _mm_storeu_si128 ((__m128i *) (out + at),
                      _mm_or_si128 (bytes, _mm_and_si128 (is_upper, _mm_set1_epi8 ('a' - 'A'))));
    high_bits = _mm_movemask_epi8 (bytes);
  }
  return high_bits == 0;
#else
  return FALSE;
#endif
}

/* The result is followed by a vector of zeros. */
static void
fold_case (SvText text, GString *out)
{
  const char *at = text.data, *end = at + text.len;
  char *to;

  /* No character's lower case takes more than twice its bytes. */
  if (out->allocated_len < 2 * text.len + VECTOR_SIZE)
    g_string_set_size (out, 2 * text.len + VECTOR_SIZE);
  to = out->str;
  if (fold_ascii (text, to)) {
    at = end;
    to += text.len;
  }
  while (at < end) {
    if ((guchar) *at < 0x80) {
      *to++ = (char) (*at + ((guchar) (*at - 'A') < 26) * ('a' - 'A'));
      at++;
    } else {
      /* By way of upper case, for letters with two lower-case forms, such as the Greek sigma. */
      to += g_unichar_to_utf8 (g_unichar_tolower (g_unichar_toupper (sv_text_next_char (&at))), to);
    }
  }
  out->len = (gsize) (to - out->str);
  memset (to, 0, VECTOR_SIZE);
}

/* Both come from fold_case(). For a short text, memmem() spends most of its time setting up. */
static gboolean
contains (const GString *text, const GString *needle)
{
#ifdef __SSE2__
  if (text->len <= MAX_SHORT_TEXT && needle->len > 0) {
    __m128i first = _mm_set1_epi8 (needle->str[0]), last = _mm_set1_epi8 (needle->str[needle->len - 1]);

    for (gsize start = 0; start + needle->len <= text->len; start += VECTOR_SIZE) {
      const char *at = text->str + start;
      guint candidates = (guint) _mm_movemask_epi8 (
          _mm_and_si128 (_mm_cmpeq_epi8 (first, _mm_loadu_si128 ((const __m128i *) at)),
                         _mm_cmpeq_epi8 (last, _mm_loadu_si128 ((const __m128i *) (at + needle->len - 1)))));

      for (; candidates != 0; candidates &= candidates - 1)
        if (memcmp (at + __builtin_ctz (candidates), needle->str, needle->len) == 0)
          return TRUE;
    }
    return FALSE;
  }
#endif
  return memmem (text->str, text->len, needle->str, needle->len) != NULL;
}

SvMatcher *
sv_matcher_new (const char *needle)
{
  SvMatcher *self = g_new (SvMatcher, 1);

  *self = (SvMatcher){ g_string_new (NULL), g_string_new (NULL), g_string_new (NULL) };
  fold_case (sv_text (needle), self->needle);
  return self;
}

void
sv_matcher_free (SvMatcher *self)
{
  g_string_free (self->needle, TRUE);
  g_string_free (self->folded, TRUE);
  g_string_free (self->unescaped, TRUE);
  g_free (self);
}

gboolean
sv_matcher_matches_text (SvMatcher *self, SvText text)
{
  if (text.len == 0)
    return FALSE;
  fold_case (text, self->folded);
  return contains (self->folded, self->needle);
}

/* People search for what they read, not for how JSON spells it. */
static gboolean
matches_json (SvMatcher *self, SvText json)
{
  if (sv_matcher_matches_text (self, json))
    return TRUE;
  if (json.len == 0 || memchr (json.data, '\\', json.len) == NULL)
    return FALSE;
  g_string_set_size (self->unescaped, json.len);
  return sv_matcher_matches_text (
      self, (SvText){ self->unescaped->str, sv_json_unescape (json, self->unescaped->str) });
}

gboolean
sv_matcher_matches_event (SvMatcher *self, const SvEvent *event)
{
  const SvText texts[] = { event->label, event->from,   event->to, event->cat,
                           event->tag,   event->thread, event->id };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i].len > 0 && sv_matcher_matches_text (self, texts[i]))
      return TRUE;
  return matches_json (self, event->contents) || matches_json (self, event->extras);
}

typedef enum {
  VERDICT_UNKNOWN,
  VERDICT_MISS,
  VERDICT_HIT,
} Verdict;

typedef struct {
  const SvRows *rows;
  const SvTable *table;
  SvMatcher *matcher;
  guint8 *actor_verdicts, *label_verdicts, *cat_verdicts; /* so that each name is searched once */
} Search;

static inline gboolean
matches_name (Search *search, const SvNames *names, guint8 *verdicts, guint32 number)
{
  if (verdicts[number] == VERDICT_UNKNOWN)
    verdicts[number] =
        sv_matcher_matches_text (search->matcher, sv_names_get (names, number)) ? VERDICT_HIT : VERDICT_MISS;
  return verdicts[number] == VERDICT_HIT;
}

static gboolean
matches_stored_event (Search *search, SvEventId id)
{
  const SvTable *table = search->table;
  const SvChunk *chunk = sv_table_get_chunk (table, id);
  guint slot = sv_chunk_slot (id);
  guint32 label = chunk->label[slot], cat = chunk->cat[slot];
  SvEvent rest = { 0 };

  if ((sv_chunk_get_kind (chunk, slot) != SV_KIND_LOSS &&
       (matches_name (search, table->actors, search->actor_verdicts, chunk->from[slot]) ||
        matches_name (search, table->actors, search->actor_verdicts, chunk->to[slot]))) ||
      (label != 0 && matches_name (search, table->labels, search->label_verdicts, label - 1)) ||
      (cat != 0 && matches_name (search, table->cats, search->cat_verdicts, cat - 1)))
    return TRUE;
  sv_chunk_get_payload (chunk, slot, &rest);
  if (label != 0)
    rest.label = (SvText){ 0 };
  return sv_matcher_matches_event (search->matcher, &rest);
}

static void
search_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  Search *search = data;
  const guint64 *shown = sv_row_set_get_bits (sv_rows_get_passing (search->rows), index);

  for (guint i = 0; i < block->count; i++)
    if ((shown[i / 64] >> i % 64 & 1) != 0 && matches_stored_event (search, sv_block_get (block, i)))
      result->bits[i / 64] |= (guint64) 1 << i % 64;
}

SvHits *
sv_hits_new (SvRows *rows, const char *needle, const SvHits *previous, GCancellable *cancellable)
{
  g_autoptr (SvMatcher) matcher = sv_matcher_new (needle);
  SvSnapshot *snapshot = sv_rows_get_snapshot (rows);
  g_autofree guint8 *actor_verdicts = g_new0 (guint8, sv_snapshot_get_n_actors (snapshot) + 1);
  g_autofree guint8 *label_verdicts = g_new0 (guint8, sv_snapshot_get_n_labels (snapshot) + 1);
  g_autofree guint8 *cat_verdicts = g_new0 (guint8, sv_snapshot_get_n_cats (snapshot) + 1);
  Search search = { rows,        sv_snapshot_get_table (snapshot), matcher, actor_verdicts, label_verdicts,
                    cat_verdicts };
  gboolean continues =
      previous != NULL && g_str_equal (previous->needle, needle) && sv_rows_only_adds (rows, previous->rows);
  SvRowSet *set = sv_row_set_new (snapshot, sv_rows_get_spec (rows)->order, continues ? previous->set : NULL,
                                  search_block, &search, cancellable);
  SvHits *self;

  if (set == NULL)
    return NULL;
  self = g_atomic_rc_box_new (SvHits);
  *self = (SvHits){ sv_rows_ref (rows), g_strdup (needle), set };
  return self;
}

SvHits *
sv_hits_ref (SvHits *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
hits_clear (gpointer data)
{
  SvHits *self = data;

  sv_row_set_free (self->set);
  sv_rows_unref (self->rows);
  g_free (self->needle);
}

void
sv_hits_unref (SvHits *self)
{
  g_atomic_rc_box_release_full (self, hits_clear);
}

const SvRowSet *
sv_hits_get_set (const SvHits *self)
{
  return self->set;
}

SvEventId
sv_hits_step (const SvHits *self, SvEventId event, gboolean backwards, gboolean may_stay)
{
  guint64 count = sv_row_set_get_count (self->set), hit;
  gboolean is_hit = sv_row_set_find (self->set, event, &hit);

  if (count == 0)
    return SV_NO_EVENT;
  if (is_hit && may_stay)
    return event;
  return sv_row_set_get_event (self->set, (backwards ? hit + count - 1 : hit + (guint64) is_hit) % count);
}
