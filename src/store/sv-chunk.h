/* Up to 65,536 events as columns. Nothing in a chunk moves, so readers need no lock for the events that
 * their snapshot covers. */
#pragma once

#include "sv-entry.h"
#include "sv-names.h"
#include "sv-pager.h"

#define SV_CHUNK_SIZE 65536
#define SV_CHUNK_MAX_SEGMENTS 4096

/* The layout of a byte in the traits column. */
#define SV_TRAIT_KIND_MASK 0x0F
#define SV_TRAIT_CLOCK_SHIFT 4
#define SV_TRAIT_CLOCK_MASK 0x07
#define SV_TRAIT_NAMES_PARENT 0x80

typedef struct _SvPayloads SvPayloads;

/* Embedded by each kind of chunk: one in memory, or one in a capture file. */
struct _SvPayloads {
  void (*get) (SvPayloads *self, guint slot, guint32 place, SvEvent *event);
  /* For searching many at once. The payloads from @slot up to *@end, which this may lower, lie whole and in
   * order from the result on, as far apart as their @places. NULL if they do not. With a @limit they may be
   * bytes that only a checksum vouches for, not to be decoded; it is set to a place past them, if one is
   * known. */
  const char *(*locate) (SvPayloads *self, const guint32 *places, guint slot, guint *end, const char **limit);
};

/* Columns are mapped, not allocated, and only written where they are not zero. So a column that a trace does
 * not use takes no memory. An overlay copies this struct, and points some columns at its own. */
typedef struct {
  gint64 *ts;
  guint32 *from, *to;   /* actors; not set for a loss */
  guint32 *label, *cat; /* a name's number plus 1, or 0: see the payload */
  guint32 *source;
  guint32 *payload; /* where the fields of varying size are */
  guint8 *detail;
  guint8 *traits;
  /* Distances in ids, or 0. Unlike the rest these change, when pairing learns more. */
  _Atomic gint32 *partner, *parent;
  SvPayloads *payloads;
  /* The same as @partner where the links come from a file, and only sv_table_get_link() may read them. */
  const _Atomic gint32 *unchecked_links;
} SvChunk;

/* An event's cells, but for its payload and its links. */
typedef struct {
  gint64 ts;
  SvEntryNumbers numbers;
  guint8 detail, traits;
} SvCells;

/* An event of a capture file. */
typedef struct {
  SvCells cells;
  guint64 place; /* of its payload in the file */
} SvWrittenEvent;

/* One that @will_fill takes most of its memory at once, which is quicker. */
SvChunk *sv_chunk_new (gboolean will_fill);
/* Takes at once the optional columns that the chunk before has used. */
void sv_chunk_expect_like (SvChunk *self, const SvChunk *full);
void sv_chunk_free (SvChunk *self);
/* Keeps the texts of @event that are present, and its numbering, less the fields in @omitted. */
void sv_chunk_put_payload (SvChunk *self, guint slot, const SvEvent *event, guint omitted);
/* Keeps whole events from @slot on, whose payloads stay in a mapping that outlives the chunk. Its byte at
 * @offset in the file is at @mapped. Returns how many: fewer once the chunk has borrowed from too many
 * places. */
guint sv_chunk_borrow (SvChunk *self, guint slot, const SvWrittenEvent *events, guint count,
                       const char *mapped, guint64 offset);
/* About how much memory it takes before it is paged out. */
gsize sv_chunk_measure (const SvChunk *self);
/* Moves to @pager what will not be written again. Once @is_full, that is everything, and this is the last
 * call. */
void sv_chunk_page_out (SvChunk *self, SvPager *pager, gboolean is_full);

/* Sets the fields of @event that were kept, and leaves the others alone. Where a capture file turns out to be
 * damaged, it makes @event a loss, whatever the columns say. */
static inline void
sv_chunk_get_payload (const SvChunk *self, guint slot, SvEvent *event)
{
  self->payloads->get (self->payloads, slot, self->payload[slot], event);
}

/* If the slot @is_blank, the rarer columns are written only where they are not zero. */
SV_ALWAYS_INLINE void
sv_chunk_put_cells (SvChunk *self, guint slot, const SvCells *cells, gboolean is_blank)
{
  self->ts[slot] = cells->ts;
  self->from[slot] = cells->numbers.from;
  self->to[slot] = cells->numbers.to;
  self->label[slot] = cells->numbers.label;
  if (!is_blank || cells->numbers.cat != 0)
    self->cat[slot] = cells->numbers.cat;
  if (!is_blank || cells->numbers.source != 0)
    self->source[slot] = cells->numbers.source;
  self->detail[slot] = cells->detail;
  self->traits[slot] = cells->traits;
}

static inline guint8
sv_event_get_traits (const SvEvent *event)
{
  return (guint8) (event->kind | event->clock << SV_TRAIT_CLOCK_SHIFT |
                   (event->parent.data != NULL ? SV_TRAIT_NAMES_PARENT : 0));
}

static inline guint
sv_chunk_slot (SvEventId event)
{
  return (guint) ((event - 1) % SV_CHUNK_SIZE);
}

static inline SvKind
sv_chunk_get_kind (const SvChunk *self, guint slot)
{
  return self->traits[slot] & SV_TRAIT_KIND_MASK;
}

static inline SvClock
sv_traits_get_clock (guint8 traits)
{
  return traits >> SV_TRAIT_CLOCK_SHIFT & SV_TRAIT_CLOCK_MASK;
}

static inline SvClock
sv_chunk_get_clock (const SvChunk *self, guint slot)
{
  return sv_traits_get_clock (self->traits[slot]);
}
