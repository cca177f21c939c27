/* All events in arrival order. One thread appends; others read the events that a snapshot covers. */
#pragma once

#include "sv-chunk.h"
#include "sv-time.h"

#define SV_TABLE_MAX_CHUNKS 262144
#define SV_TABLE_MAX_EVENTS ((guint64) SV_TABLE_MAX_CHUNKS * SV_CHUNK_SIZE)
/* Labels often hold request ids. Past these limits they go into the payload, where each costs its bytes
 * and no more. */
#define SV_TABLE_MAX_WORDS 65536
#define SV_TABLE_MAX_WORD_SIZE 256
/* Of a table's @chunks and @events_by_actor, which are mapped. */
#define SV_TABLE_CHUNKS_SIZE (SV_TABLE_MAX_CHUNKS * sizeof (SvChunk *))
#define SV_TABLE_COUNTS_SIZE (SV_MAX_ACTORS * sizeof (guint64))

typedef struct _SvCapture SvCapture;
typedef struct _SvIdentities SvIdentities;
typedef struct _SvPathCache SvPathCache;

/* In a table's @origins. */
#define SV_ORIGIN_IS_REPLICA 0x80000000U

/* The members are visible so that filters can read columns without a call for each event. */
typedef struct _SvTable {
  SvChunk **chunks; /* read them through sv_table_get_chunk() */
  guint64 n_events;
  SvNames *actors, *labels, *cats;
  _Atomic guint64 *events_by_actor;
  SvIdentities *identities; /* of the recorded actors */
  SvSources *sources;
  SvSourceLease *lease; /* which also holds @sources */
  /* From pairing: no call or send has taken an id that was open. FALSE where that is unknown. */
  _Atomic gboolean has_unique_ids;
  /* How often pairing has given up a guess, which changes links however old they are. */
  _Atomic guint64 n_displaced_guesses;
  /* For an overlay: the table that it borrows from, and what frees the parts that are its own. */
  struct _SvTable *base;
  GBytes *uncounted; /* a bit for each id that @events_by_actor leaves out; may be NULL */
  /* With actors of its own: the recorded actor that each one is, or is a replica of, plus 1; or 0. */
  _Atomic guint32 *origins;
  void (*clear_overlay) (struct _SvTable *self);
  /* The mapped file that holds the events, or NULL. It owns the chunks, and checks each at its first use. */
  SvCapture *capture;
  SvChunk *(*load_chunk) (SvCapture *capture, guint64 index);
  void (*free_capture) (SvCapture *capture);
  void (*free_identities) (SvIdentities *identities);
  /* What questions have read of the contents, or NULL. An overlay uses that of the recorded table. */
  SvPathCache *path_cache;
  void (*free_path_cache) (SvPathCache *cache);
  GPtrArray *lenders; /* GBytes that hold borrowed payloads */
  /* Tables that took over from one another share a line. Id 1 of a successor is a loss, which stands where
   * the line's event @n_dropped + 1 stood. */
  guint line;
  guint64 n_dropped;
} SvTable;

SvTable *sv_table_new (SvSources *sources);
SvTable *sv_table_ref (SvTable *self);
void sv_table_unref (SvTable *self);
/* Returns NULL, or why the event cannot be kept. */
const char *sv_table_append (SvTable *self, const SvEvent *event);
/* As sv_chunk_borrow(), and no further than the end of a chunk. There must be an event, with this table's
 * numbers, and room for it. */
guint sv_table_borrow (SvTable *self, const SvWrittenEvent *events, gsize count, const char *mapped,
                       guint64 offset);
/* How many more events it can surely keep. */
guint64 sv_table_count_room (const SvTable *self);
/* Whether none of these events has a kind or names a parent. It is far quicker than a look at each. */
gboolean sv_table_has_only_messages (const SvTable *self, SvEventId first, SvEventId last);
void sv_table_get_event (const SvTable *self, SvEventId id, SvEvent *event);

/* Gives @text a number in @names if it can have one: returns that plus 1, or else 0. */
guint32 sv_table_intern_word (SvNames *names, SvText text);
__attribute__ ((cold, returns_nonnull)) SvChunk *sv_table_load_chunk (const SvTable *self, guint64 index);

static inline SvChunk *
sv_table_get_chunk (const SvTable *self, SvEventId id)
{
  SvChunk *chunk = __atomic_load_n (&self->chunks[(id - 1) / SV_CHUNK_SIZE], __ATOMIC_ACQUIRE);

  return G_LIKELY (chunk != NULL) ? chunk : sv_table_load_chunk (self, (id - 1) / SV_CHUNK_SIZE);
}

static inline gint64
sv_table_get_ts (const SvTable *self, SvEventId id)
{
  return sv_table_get_chunk (self, id)->ts[sv_chunk_slot (id)];
}

/* What events are sorted by. */
typedef struct {
  gint64 ts;
  SvEventId id;
} SvTimeKey;

static inline gboolean
sv_time_key_is_before (SvTimeKey a, SvTimeKey b)
{
  return a.ts < b.ts || (a.ts == b.ts && a.id < b.id);
}

static inline SvTimeKey
sv_table_get_time_key (const SvTable *table, SvEventId id)
{
  return (SvTimeKey){ sv_table_get_ts (table, id), id };
}

static inline SvKind
sv_table_get_kind (const SvTable *self, SvEventId id)
{
  return sv_chunk_get_kind (sv_table_get_chunk (self, id), sv_chunk_slot (id));
}

static inline SvClock
sv_table_get_clock (const SvTable *self, SvEventId id)
{
  return sv_chunk_get_clock (sv_table_get_chunk (self, id), sv_chunk_slot (id));
}

typedef enum {
  SV_LINK_PARTNER, /* call and return, send and receive: set on both */
  SV_LINK_PARENT,  /* the call that an event happens in; a return has its partner instead */
} SvLink;

static inline _Atomic gint32 *
sv_chunk_get_link_cell (const SvChunk *self, SvEventId id, SvLink link)
{
  return &(link == SV_LINK_PARTNER ? self->partner : self->parent)[sv_chunk_slot (id)];
}

/* Unchecked. Whether there is a link is hard to predict, so this has no branch. */
static inline SvEventId
sv_chunk_follow_link (const SvChunk *self, SvEventId id, SvLink link)
{
  gint32 distance = atomic_load_explicit (sv_chunk_get_link_cell (self, id, link), memory_order_relaxed);

  return (id + (SvEventId) distance) & -(SvEventId) (distance != 0);
}

/* Whether pairing could have made this link. So no file can make a reader walk in circles. */
gboolean sv_table_is_link_plausible (const SvTable *self, SvEventId id, SvLink link, SvEventId target);

SV_ALWAYS_INLINE SvEventId
sv_table_get_link (const SvTable *self, SvEventId id, SvLink link)
{
  const SvChunk *chunk = sv_table_get_chunk (self, id);
  SvEventId target = sv_chunk_follow_link (chunk, id, link);

  return G_LIKELY (chunk->unchecked_links != chunk->partner) ||
                 sv_table_is_link_plausible (self, id, link, target)
             ? target
             : SV_NO_EVENT;
}

/* Events more than 2^31 apart are left unlinked. */
void sv_table_set_link (SvTable *self, SvEventId id, SvLink link, SvEventId target);

/* The time between two events; -1 if either is none, or has no clock. */
static inline gint64
sv_table_measure (const SvTable *table, SvEventId first, SvEventId last)
{
  if (first == SV_NO_EVENT || last == SV_NO_EVENT || sv_table_get_clock (table, first) == SV_CLOCK_NONE ||
      sv_table_get_clock (table, last) == SV_CLOCK_NONE)
    return -1;
  return sv_time_difference (sv_table_get_ts (table, last), sv_table_get_ts (table, first));
}
