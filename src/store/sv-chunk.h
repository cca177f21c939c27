/* Up to 65,536 events as columns. Nothing in a chunk moves, so readers need no lock for the events that
 * their snapshot covers. */
#pragma once

#include "sv-event.h"
#include "sv-names.h"

#define SV_CHUNK_SIZE 65536
#define SV_CHUNK_MAX_SEGMENTS 4096

/* The layout of a byte in the traits column. */
#define SV_TRAIT_KIND_MASK 0x0F
#define SV_TRAIT_CLOCK_SHIFT 4
#define SV_TRAIT_CLOCK_MASK 0x07
#define SV_TRAIT_NAMES_PARENT 0x80

/* A chunk is mapped, not allocated, and a column is only written where it is not zero. So a column that a
 * trace does not use takes no memory. */
typedef struct {
  gint64 ts[SV_CHUNK_SIZE];
  guint32 from[SV_CHUNK_SIZE], to[SV_CHUNK_SIZE];   /* actors; not set for a loss */
  guint32 label[SV_CHUNK_SIZE], cat[SV_CHUNK_SIZE]; /* a word's number plus 1, or 0: see the payload */
  guint32 source[SV_CHUNK_SIZE];
  guint32 payload[SV_CHUNK_SIZE]; /* where the fields of varying size are */
  guint8 detail[SV_CHUNK_SIZE];
  guint8 traits[SV_CHUNK_SIZE];
  /* Distances in ids, or 0. Unlike the rest these change, when pairing learns more. */
  _Atomic gint32 partner[SV_CHUNK_SIZE], parent[SV_CHUNK_SIZE];

  char *segments[SV_CHUNK_MAX_SEGMENTS];
  guint n_segments;
  gsize segment_used;
  GPtrArray *large_payloads;
} SvChunk;

SvChunk *sv_chunk_new (void);
void sv_chunk_free (SvChunk *self);
/* Keeps the texts of @event that are present, and its numbering. */
void sv_chunk_put_payload (SvChunk *self, guint slot, const SvEvent *event);
/* Sets the fields of @event that were kept, and leaves the others alone. */
void sv_chunk_get_payload (const SvChunk *self, guint slot, SvEvent *event);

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
sv_chunk_get_clock (const SvChunk *self, guint slot)
{
  return self->traits[slot] >> SV_TRAIT_CLOCK_SHIFT & SV_TRAIT_CLOCK_MASK;
}
