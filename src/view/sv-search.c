#include "sv-search.h"

#include "sv-json.h"

struct _SvMatcher {
  GString *needle; /* in lower case */
  GString *folded, *unescaped;
};

struct _SvHits {
  SvRows *rows;
  char *needle;
  SvRowSet *set;
};

static void
fold_case (SvText text, GString *out)
{
  const char *at = text.data, *end = at + text.len;
  char *to;

  /* No character's lower case takes more than twice its bytes. */
  g_string_set_size (out, 2 * text.len);
  for (to = out->str; at < end;) {
    if ((guchar) *at < 0x80) {
      *to++ = (char) (*at + ((guchar) (*at - 'A') < 26) * ('a' - 'A'));
      at++;
    } else {
      to += g_unichar_to_utf8 (g_unichar_tolower (g_unichar_toupper (sv_text_next_char (&at))), to);
    }
  }
  out->len = (gsize) (to - out->str);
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
  return memmem (self->folded->str, self->folded->len, self->needle->str, self->needle->len) != NULL;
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
    if (sv_matcher_matches_text (self, texts[i]))
      return TRUE;
  return matches_json (self, event->contents) || matches_json (self, event->extras);
}

typedef struct {
  const SvRows *rows;
  SvMatcher *matcher;
} Search;

static void
search_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  Search *search = data;
  const guint64 *shown = sv_row_set_get_bits (sv_rows_get_set (search->rows), index);

  for (guint i = 0; i < block->count; i++) {
    SvEvent event;

    if ((shown[i / 64] >> i % 64 & 1) == 0)
      continue;
    sv_snapshot_get_event (sv_rows_get_snapshot (search->rows), sv_block_get (block, i), &event);
    result->bits[i / 64] |= (guint64) sv_matcher_matches_event (search->matcher, &event) << i % 64;
  }
}

SvHits *
sv_hits_new (SvRows *rows, const char *needle, const SvHits *previous, GCancellable *cancellable)
{
  g_autoptr (SvMatcher) matcher = sv_matcher_new (needle);
  gboolean continues =
      previous != NULL && g_str_equal (previous->needle, needle) && sv_rows_continues (rows, previous->rows);
  SvRowSet *set = sv_row_set_new (sv_rows_get_snapshot (rows), sv_rows_get_spec (rows)->order,
                                  continues ? previous->set : NULL, search_block, &(Search){ rows, matcher },
                                  cancellable);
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
