#include "sv-chunk.h"

#include "sv-payload.h"

#include <sys/mman.h>

/* A large payload lies in a region with others like it, and leaves only IS_LARGE and a pointer in the
 * segment. */
#define SEGMENT_SHIFT 18
#define SEGMENT_SIZE ((gsize) 1 << SEGMENT_SHIFT)
#define MAX_INLINE_PAYLOAD 8192
#define LARGE_REGION_SIZE (16 * SEGMENT_SIZE)
#define SAMPLE_STEP 4099 /* a prime, so that it falls in step with no pattern */
#define IS_LARGE SV_PAYLOAD_FIRST_FREE_BIT
/* Regions are paged out together, so that neighbours become one mapping. */
#define MIN_PAGED_SIZE (32 * SEGMENT_SIZE)

/* The rest must be enough for a chunk's own payloads. */
#define MAX_BORROWED_SEGMENTS 1024

G_STATIC_ASSERT ((SEGMENT_SIZE - MAX_INLINE_PAYLOAD) * (SV_CHUNK_MAX_SEGMENTS - MAX_BORROWED_SEGMENTS - 1) >=
                 (gsize) MAX_INLINE_PAYLOAD * SV_CHUNK_SIZE);

G_STATIC_ASSERT (SEGMENT_SIZE == SV_PIECE_SIZE);

/* With a gap of a few cache lines. Otherwise the cells of an event would all compete for one set of the
 * cache. */
#define CELLS(type) (SV_CHUNK_SIZE + 192 / sizeof (type))

/* Those that most traces use come first, and fill a huge page. */
typedef struct {
  gint64 ts[CELLS (gint64)];
  guint32 from[CELLS (guint32)], to[CELLS (guint32)], label[CELLS (guint32)], payload[CELLS (guint32)];
  guint8 detail[CELLS (guint8)], traits[CELLS (guint8)];
  _Atomic gint32 partner[CELLS (gint32)], parent[CELLS (gint32)];
  guint32 cat[CELLS (guint32)], source[CELLS (guint32)];
} Columns;

#define COLUMNS_SIZE sv_round_to_pages (sizeof (Columns))

G_STATIC_ASSERT (sizeof (Columns) >= SV_HUGE_PAGE_SIZE && sizeof (Columns) <= SV_MAX_HUGE_START);

typedef struct {
  char *start;
  gsize size, used;
} Region;

typedef struct {
  SvPayloads payloads;
  Region small, large; /* being filled */
  GArray *filled;      /* Region */
  guint n_paged, n_segments;
  gsize unpaged_size;
  const char *segments[SV_CHUNK_MAX_SEGMENTS];
  _Atomic guint8 points_to_large[SV_CHUNK_MAX_SEGMENTS];
} Payloads;

static void
get_payload (SvPayloads *payloads, guint slot, guint32 place, SvEvent *event)
{
  const char *at = ((Payloads *) payloads)->segments[place >> SEGMENT_SHIFT] + place % SEGMENT_SIZE;
  guint64 fields = sv_varint_take (&at);

  if (fields == IS_LARGE) {
    gconstpointer large;

    memcpy (&large, at, sizeof large);
    at = large;
    fields = sv_varint_take (&at);
  }
  sv_payload_take (at, fields, event);
}

static const char *
locate_payloads (SvPayloads *payloads, const guint32 *places, guint slot, guint *end, const char **limit)
{
  Payloads *self = (Payloads *) payloads;
  guint32 segment = places[slot] >> SEGMENT_SHIFT;

  for (guint low = slot + 1; low < *end;) {
    guint middle = low + (*end - low) / 2;

    if (places[middle] >> SEGMENT_SHIFT == segment)
      low = middle + 1;
    else
      *end = middle;
  }
  return self->points_to_large[segment] ? NULL : self->segments[segment] + places[slot] % SEGMENT_SIZE;
}

SvChunk *
sv_chunk_new (gboolean will_fill)
{
  Columns *columns = will_fill ? sv_map_huge_start (COLUMNS_SIZE) : sv_map_memory (COLUMNS_SIZE, 0);
  gsize n_huge = will_fill ? SV_HUGE_PAGE_SIZE : 0;
  Payloads *payloads = sv_map_memory (sizeof (Payloads), 0);
  SvChunk *self = g_new (SvChunk, 1);

  /* Any other huge page would make the unused columns resident. */
  madvise ((char *) columns + n_huge, sizeof (Columns) - n_huge, MADV_NOHUGEPAGE);
  *self = (SvChunk){ columns->ts,     columns->from,    columns->to,      columns->label,
                     columns->cat,    columns->source,  columns->payload, columns->detail,
                     columns->traits, columns->partner, columns->parent,  &payloads->payloads };
  payloads->payloads = (SvPayloads){ get_payload, locate_payloads };
  payloads->filled = g_array_new (FALSE, FALSE, sizeof (Region));
  return self;
}

void
sv_chunk_expect_like (SvChunk *self, const SvChunk *full)
{
  gboolean has_cats = FALSE, has_calls = FALSE;

  for (guint slot = 0; slot < SV_CHUNK_SIZE; slot += SAMPLE_STEP) {
    has_cats |= full->cat[slot] != 0;
    has_calls |= sv_chunk_get_kind (full, slot) == SV_KIND_CALL;
  }
  if (has_cats)
    sv_make_resident (self->cat, SV_CHUNK_SIZE * sizeof *self->cat);
  if (has_calls)
    sv_make_resident ((gpointer) self->parent, SV_CHUNK_SIZE * sizeof *self->parent);
}

static void
retire_region (Payloads *payloads, Region *region)
{
  if (region->start != NULL)
    g_array_append_vals (payloads->filled, region, 1);
  payloads->unpaged_size += region->size;
  *region = (Region){ 0 };
}

void
sv_chunk_free (SvChunk *self)
{
  Payloads *payloads = (Payloads *) self->payloads;

  retire_region (payloads, &payloads->small);
  retire_region (payloads, &payloads->large);
  for (guint i = 0; i < payloads->filled->len; i++)
    munmap (g_array_index (payloads->filled, Region, i).start,
            g_array_index (payloads->filled, Region, i).size);
  g_array_unref (payloads->filled);
  munmap (payloads, sizeof (Payloads));
  munmap (self->ts, sizeof (Columns));
  g_free (self);
}

G_GNUC_NO_INLINE static char *
put_large (Payloads *payloads, guint fields, const SvEvent *event, gsize max_size)
{
  Region *region = &payloads->large;
  char *start;

  if (region->used + max_size > region->size) {
    gsize size = MAX (LARGE_REGION_SIZE, (max_size / SEGMENT_SIZE + 1) * SEGMENT_SIZE);

    retire_region (payloads, region);
    *region = (Region){ sv_map_memory (size, 0), size };
  }
  start = region->start + region->used;
  region->used = (gsize) (sv_payload_put (start, fields, event) - region->start);
  return start;
}

void
sv_chunk_put_payload (SvChunk *self, guint slot, const SvEvent *event, guint omitted)
{
  Payloads *payloads = (Payloads *) self->payloads;
  Region *segment = &payloads->small;
  gsize max_size;
  guint fields = sv_payload_measure (event, &max_size) & ~omitted;
  char *at;

  if (segment->used + MIN (max_size, MAX_INLINE_PAYLOAD) > segment->size) {
    retire_region (payloads, segment);
    *segment = (Region){ sv_map_piece (), SEGMENT_SIZE };
  }
  if (payloads->n_segments == 0 || payloads->segments[payloads->n_segments - 1] != segment->start)
    payloads->segments[payloads->n_segments++] = segment->start;
  self->payload[slot] = (payloads->n_segments - 1) << SEGMENT_SHIFT | (guint32) segment->used;
  at = segment->start + segment->used;

  if (max_size <= MAX_INLINE_PAYLOAD) {
    at = sv_payload_put (at, fields, event);
  } else {
    char *large = put_large (payloads, fields, event, max_size);

    payloads->points_to_large[payloads->n_segments - 1] = TRUE;
    at = mempcpy (sv_varint_put (at, IS_LARGE), &large, sizeof large);
  }
  segment->used = (gsize) (at - segment->start);
}

guint
sv_chunk_borrow (SvChunk *self, guint slot, const SvWrittenEvent *events, guint count, const char *mapped,
                 guint64 offset)
{
  Payloads *payloads = (Payloads *) self->payloads;
  SvChunk columns = *self;
  guint n_segments = payloads->n_segments, i;
  const char *segment = n_segments > 0 ? payloads->segments[n_segments - 1] : NULL;

  /* A search reads all that lies between the payloads of a segment, so they must be of one mapping. */
  if ((guintptr) segment < (guintptr) mapped)
    segment = NULL;
  for (i = 0; i < count; i++) {
    const char *payload = mapped + (events[i].place - offset);

    if (segment == NULL || (guintptr) payload - (guintptr) segment >= SEGMENT_SIZE) {
      if (n_segments >= MAX_BORROWED_SEGMENTS)
        break;
      payloads->segments[n_segments++] = segment = payload;
    }
    columns.payload[slot + i] = (n_segments - 1) << SEGMENT_SHIFT | (guint32) (payload - segment);
    sv_chunk_put_cells (&columns, slot + i, &events[i].cells, TRUE);
  }
  payloads->n_segments = n_segments;
  return i;
}

gsize
sv_chunk_measure (const SvChunk *self)
{
  const Payloads *payloads = (const Payloads *) self->payloads;

  return COLUMNS_SIZE + payloads->unpaged_size + payloads->small.size + payloads->large.size;
}

/* The columns at the end that were never written take neither memory nor room in the file. */
static void
page_out_columns (Columns *columns, SvPager *pager)
{
  gsize used = sizeof (Columns);

  while (used > offsetof (Columns, partner) &&
         sv_is_all_zeros ((char *) columns + used - sizeof columns->cat, sizeof columns->cat))
    used -= sizeof columns->cat;
  used = sv_round_to_pages (used);
  sv_pager_move (pager, columns, used);
  madvise ((char *) columns + used, COLUMNS_SIZE - used, MADV_DONTNEED);
}

void
sv_chunk_page_out (SvChunk *self, SvPager *pager, gboolean is_full)
{
  Payloads *payloads = (Payloads *) self->payloads;

  if (is_full) {
    retire_region (payloads, &payloads->small);
    retire_region (payloads, &payloads->large);
  } else if (payloads->unpaged_size < MIN_PAGED_SIZE) {
    return;
  }
  /* The kernel hands out addresses downwards. */
  for (guint i = payloads->filled->len; i-- > payloads->n_paged;)
    sv_pager_move (pager, g_array_index (payloads->filled, Region, i).start,
                   g_array_index (payloads->filled, Region, i).size);
  payloads->n_paged = payloads->filled->len;
  payloads->unpaged_size = 0;
  if (is_full)
    page_out_columns ((Columns *) self->ts, pager);
}
