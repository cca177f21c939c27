#include "sv-chunk.h"

#include <errno.h>
#include <sys/mman.h>

/* A payload is a varint with a bit for each field that is present, then those fields: a varint for a
 * number, a varint length and the bytes for a text. A large one is allocated by itself, and leaves only
 * IS_LARGE and a pointer in the segment. */
#define SEGMENT_SHIFT 18
#define SEGMENT_SIZE ((gsize) 1 << SEGMENT_SHIFT)
#define MAX_INLINE_PAYLOAD 8192
#define MAX_VARINT_SIZE 10

G_STATIC_ASSERT ((SEGMENT_SIZE - MAX_INLINE_PAYLOAD) * SV_CHUNK_MAX_SEGMENTS >=
                 (gsize) MAX_INLINE_PAYLOAD * SV_CHUNK_SIZE);

/* The commonest come first, so that their bits fit one byte. */
static const gsize text_fields[] = {
  offsetof (SvEvent, contents), offsetof (SvEvent, id),    offsetof (SvEvent, thread),
  offsetof (SvEvent, tag),      offsetof (SvEvent, label), offsetof (SvEvent, parent),
  offsetof (SvEvent, extras),   offsetof (SvEvent, cat),   offsetof (SvEvent, from),
  offsetof (SvEvent, to),       offsetof (SvEvent, term),  offsetof (SvEvent, bytes),
};

enum {
  HAS_SEQ = 1 << 0,
  HAS_FIRST_TEXT = 1 << 1,
  HAS_ABSENT = HAS_FIRST_TEXT << G_N_ELEMENTS (text_fields),
  IS_LARGE = HAS_ABSENT << 1,
};

typedef struct {
  gint64 ts[SV_CHUNK_SIZE];
  guint32 from[SV_CHUNK_SIZE], to[SV_CHUNK_SIZE], label[SV_CHUNK_SIZE], cat[SV_CHUNK_SIZE];
  guint32 source[SV_CHUNK_SIZE], payload[SV_CHUNK_SIZE];
  guint8 detail[SV_CHUNK_SIZE], traits[SV_CHUNK_SIZE];
  _Atomic gint32 partner[SV_CHUNK_SIZE], parent[SV_CHUNK_SIZE];
} Columns;

struct _SvPayloads {
  char *segments[SV_CHUNK_MAX_SEGMENTS];
  guint n_segments;
  gsize segment_used;
  GPtrArray *large;
};

static gpointer
map_memory (gsize size, int flags)
{
  gpointer memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

  if (memory == MAP_FAILED)
    g_error ("no memory for more events: %s", g_strerror (errno));
  return memory;
}

SvChunk *
sv_chunk_new (void)
{
  Columns *columns = map_memory (sizeof (Columns), 0);
  SvChunk *self = g_new (SvChunk, 1);

#ifdef MADV_NOHUGEPAGE
  /* A huge page would make the unused columns resident. */
  madvise (columns, sizeof (Columns), MADV_NOHUGEPAGE);
#endif
  *self =
      (SvChunk){ columns->ts,     columns->from,    columns->to,      columns->label,
                 columns->cat,    columns->source,  columns->payload, columns->detail,
                 columns->traits, columns->partner, columns->parent,  map_memory (sizeof (SvPayloads), 0) };
  self->payloads->segment_used = SEGMENT_SIZE;
  self->payloads->large = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
sv_chunk_free (SvChunk *self)
{
  for (guint i = 0; i < self->payloads->n_segments; i++)
    munmap (self->payloads->segments[i], SEGMENT_SIZE);
  g_ptr_array_unref (self->payloads->large);
  munmap (self->payloads, sizeof (SvPayloads));
  munmap (self->ts, sizeof (Columns));
  g_free (self);
}

static inline char *
put_varint (char *at, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    *at++ = (char) (value | 0x80);
  *at++ = (char) value;
  return at;
}

static inline guint64
take_varint (const char **cursor)
{
  guint64 value = 0;

  for (guint shift = 0;; shift += 7) {
    guchar byte = (guchar) (*cursor)[0];

    (*cursor)++;
    value |= (guint64) (byte & 0x7F) << shift;
    if (byte < 0x80)
      return value;
  }
}

static inline guint
text_bits (guint64 fields)
{
  return (guint) (fields % HAS_ABSENT / HAS_FIRST_TEXT);
}

static inline char *
encode (char *at, guint fields, const SvEvent *event)
{
  at = put_varint (at, fields);
  if (fields & HAS_SEQ)
    at = put_varint (at, event->seq);
  if (fields & HAS_ABSENT)
    at = put_varint (put_varint (at, event->absent.first), event->absent.last);
  for (guint bits = text_bits (fields); bits != 0; bits &= bits - 1) {
    SvText text = G_STRUCT_MEMBER (SvText, event, text_fields[__builtin_ctz (bits)]);

    at = mempcpy (put_varint (at, text.len), text.data, text.len);
  }
  return at;
}

void
sv_chunk_put_payload (SvChunk *self, guint slot, const SvEvent *event)
{
  guint fields = (event->seq != 0 ? HAS_SEQ : 0) | (event->absent.last != 0 ? HAS_ABSENT : 0);
  gsize max_size = 4 * MAX_VARINT_SIZE;
  SvPayloads *payloads = self->payloads;
  char *segment, *at;

#pragma GCC unroll 16
  for (guint i = 0; i < G_N_ELEMENTS (text_fields); i++) {
    SvText text = G_STRUCT_MEMBER (SvText, event, text_fields[i]);

    if (text.data != NULL) {
      fields |= HAS_FIRST_TEXT << i;
      max_size += MAX_VARINT_SIZE + text.len;
    }
  }
  if (payloads->segment_used + MIN (max_size, MAX_INLINE_PAYLOAD) > SEGMENT_SIZE) {
    /* All its pages at once cost less than a fault for each. */
    payloads->segments[payloads->n_segments++] = map_memory (SEGMENT_SIZE, MAP_POPULATE);
    payloads->segment_used = 0;
  }
  self->payload[slot] = (payloads->n_segments - 1) << SEGMENT_SHIFT | (guint32) payloads->segment_used;
  segment = payloads->segments[payloads->n_segments - 1];
  at = segment + payloads->segment_used;

  if (max_size <= MAX_INLINE_PAYLOAD) {
    at = encode (at, fields, event);
  } else {
    char *large = g_malloc (max_size);

    encode (large, fields, event);
    g_ptr_array_add (payloads->large, large);
    at = mempcpy (put_varint (at, IS_LARGE), &large, sizeof large);
  }
  payloads->segment_used = (gsize) (at - segment);
}

void
sv_chunk_get_payload (const SvChunk *self, guint slot, SvEvent *event)
{
  guint32 place = self->payload[slot];
  const char *at = self->payloads->segments[place >> SEGMENT_SHIFT] + place % SEGMENT_SIZE;
  guint64 fields = take_varint (&at);

  if (fields == IS_LARGE) {
    gconstpointer large;

    memcpy (&large, at, sizeof large);
    at = large;
    fields = take_varint (&at);
  }
  if (fields & HAS_SEQ)
    event->seq = take_varint (&at);
  if (fields & HAS_ABSENT) {
    event->absent.first = take_varint (&at);
    event->absent.last = take_varint (&at);
  }
  for (guint bits = text_bits (fields); bits != 0; bits &= bits - 1) {
    gsize len = take_varint (&at);

    G_STRUCT_MEMBER (SvText, event, text_fields[__builtin_ctz (bits)]) = (SvText){ at, len };
    at += len;
  }
}
