/* What the frames of names and of events hold. Reading trusts nothing, and keeps SvEvent's promises. */
#pragma once

#include "sv-payload.h"

/* Events come in runs of this many ids, and no frame holds events of two. */
#define SV_RUN_SIZE 64
/* A record's text may triple where bytes are replaced with U+FFFD. */
#define SV_MAX_ENTRY_SIZE (3 * SV_MAX_RECORD_SIZE + 4096)
/* A frame is ended once its body has passed this size. */
#define SV_FULL_FRAME_SIZE 65536
#define SV_MAX_ENTRIES_SIZE (SV_FULL_FRAME_SIZE + SV_MAX_ENTRY_SIZE)

typedef enum {
  SV_LIST_ACTORS,
  SV_LIST_LABELS,
  SV_LIST_CATS,
  SV_LIST_SOURCES,
  SV_N_LISTS
} SvList;

/* Gives a number its meaning. The text of a source is a JSON object. */
typedef struct {
  SvList list;
  guint32 number;
  SvText text;
} SvDefinition;

typedef struct {
  guint32 from, to;   /* 0 for a loss */
  guint32 label, cat; /* a number plus 1, or 0 */
  guint32 source;
} SvEntryNumbers;

typedef struct {
  SvEvent event; /* without its source, and without the names that have numbers */
  SvEntryNumbers numbers;
} SvEntry;

/* Set the first two. Clear it after use. */
typedef struct {
  const char *at, *end;
  gint64 previous_ts;
  const char *payload; /* of the latest entry */
  GString *scratch;
  /* Optional: a NUL and the padding of sv-json-scan.h lie somewhere after @end, so JSON needs no copy. */
  gboolean is_padded;
} SvEntryCursor;

SV_ALWAYS_INLINE gboolean
sv_cursor_take_varint (SvEntryCursor *cursor, guint64 max, guint64 *value)
{
  const guchar *at = (const guchar *) cursor->at, *end = (const guchar *) cursor->end;
  guint64 sum = 0;

  if (G_LIKELY (at < end && *at < 0x80)) {
    *value = *at;
    cursor->at++;
    return *value <= max;
  }
  *value = 0;
  for (guint shift = 0; at < end && shift < 64; shift += 7) {
    sum |= (guint64) (*at & 0x7F) << shift;
    if (*at++ < 0x80) {
      *value = sum;
      cursor->at = (const char *) at;
      return sum <= max;
    }
  }
  return FALSE;
}

SV_ALWAYS_INLINE gboolean
sv_cursor_take_bytes (SvEntryCursor *cursor, SvText *bytes)
{
  guint64 len;

  if (!sv_cursor_take_varint (cursor, SV_MAX_ENTRY_SIZE, &len) || len > (gsize) (cursor->end - cursor->at))
    return FALSE;
  *bytes = (SvText){ cursor->at, len };
  cursor->at += len;
  return TRUE;
}

guint32 sv_list_get_capacity (SvList list);
void sv_definition_append (GString *out, SvDefinition definition);
void sv_definition_append_source (GString *out, guint32 number, const SvSource *source);
gboolean sv_definition_take (SvEntryCursor *cursor, SvDefinition *definition);
SvSource *sv_definition_add_source (const SvDefinition *definition, SvSources *sources);

/* Adds to the body of a frame of titles. */
void sv_title_frame_append (GString *body, SvText actor, SvText title);
/* Sets the titles in @body, up to the first that is unsound. Returns whether all are sound. */
gboolean sv_title_frame_read (SvText body, SvTitles *titles);

#define SV_MAX_ENTRY_HEAD_SIZE (2 + 6 * SV_MAX_VARINT_SIZE)

/* The payload follows. @previous_ts is 0 for the first in a frame. */
SV_ALWAYS_INLINE char *
sv_entry_put_head (char *at, const SvEvent *event, const SvEntryNumbers *numbers, gint64 previous_ts)
{
  guint64 step = (guint64) event->ts - (guint64) previous_ts;

  /* The sign goes into the lowest bit, so that a small step back is short too. */
  at = sv_varint_put_unpredictable (at, step << 1 ^ -(step >> 63));
  *at++ = (char) (event->kind | event->clock << 4);
  *at++ = (char) event->detail;
  at = sv_varint_put (sv_varint_put (at, numbers->from), numbers->to);
  at = sv_varint_put (sv_varint_put (at, numbers->label), numbers->cat);
  return sv_varint_put (at, numbers->source);
}

/* The numbers are for the caller to check. After a failure the cursor is of no more use. */
gboolean sv_entry_take (SvEntryCursor *cursor, SvEntry *entry);
void sv_entry_cursor_clear (SvEntryCursor *cursor);
/* The contents, or the unknown keys, of the payload that @bytes start with, which need not be sound. FALSE if
 * it is cut short, or if it has a term. */
gboolean sv_payload_find_json (SvText bytes, gboolean wants_extras, SvText *json);
/* Whether @place may lie in a text of the payload that @bytes start with, which need not be sound. */
gboolean sv_payload_may_have_text_at (SvText bytes, const char *place);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SvEntryCursor, sv_entry_cursor_clear)
