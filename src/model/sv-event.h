/* One event, as readers produce it and as the store gives it back. */
#pragma once

#include "sv-source.h"
#include "sv-text.h"

#define SV_MAX_RECORD_SIZE ((gsize) 16 * 1024 * 1024)
#define SV_MAX_ACTOR_NAME 4096
#define SV_MAX_ACTORS 1000000
#define SV_MAX_DETAIL 100
#define SV_DEFAULT_DETAIL 50

/* An event's place in arrival order, from 1. It never changes, so selections and bookmarks hold it. */
typedef guint64 SvEventId;
#define SV_NO_EVENT ((SvEventId) 0)

typedef enum {
  SV_KIND_MESSAGE,
  SV_KIND_CALL,
  SV_KIND_RETURN,
  SV_KIND_EXCEPTION,
  SV_KIND_SEND,
  SV_KIND_RECEIVE,
  SV_KIND_SPAWN,
  SV_KIND_EXIT,
  SV_KIND_LOSS,
  SV_N_KINDS
} SvKind;

typedef enum {
  SV_CLOCK_WALL,
  SV_CLOCK_ARRIVAL, /* the receiver's wall clock, because the record had no ts */
  SV_CLOCK_MONOTONIC,
  SV_CLOCK_RELATIVE,
  SV_CLOCK_NONE, /* ts only holds the event's place in its file */
} SvClock;

typedef struct {
  gint64 ts;
  SvClock clock;
} SvMoment;

typedef struct {
  guint64 first, last; /* inclusive; a @last of 0 means no range */
} SvSeqRange;

/* Every text is borrowed: from the reader until the sink returns, or from the store while it lives. */
typedef struct {
  gint64 ts;
  SvClock clock;
  SvKind kind;
  guint detail;
  SvText from, to, label; /* always present */
  SvText cat, tag, thread, id, parent;
  SvText contents; /* compact JSON */
  SvText extras;   /* unknown keys: compact JSON members without the braces */
  /* The exact bytes behind @contents, if any. Unlike other texts, these may hold any byte. */
  SvText term;  /* an Erlang term in the external format, without the version byte; @contents is its text */
  SvText bytes; /* a packet's payload, or a system call's data */
  SvSource *source;
  guint64 seq; /* 0 if not numbered */
  SvSeqRange absent;
} SvEvent;

const char *sv_kind_get_name (SvKind kind);
gboolean sv_kind_from_name (SvText name, SvKind *kind);
const char *sv_clock_get_name (SvClock clock);
gboolean sv_clock_from_name (SvText name, SvClock *clock);

static inline gboolean
sv_kind_ends_call (SvKind kind)
{
  return kind == SV_KIND_RETURN || kind == SV_KIND_EXCEPTION;
}

static inline gboolean
sv_clock_tells_date (SvClock clock)
{
  return clock == SV_CLOCK_WALL || clock == SV_CLOCK_ARRIVAL;
}

static inline void
sv_event_note_clock (const SvEvent *self)
{
  if (G_UNLIKELY ((self->source->clocks >> self->clock & 1) == 0))
    self->source->clocks |= 1U << self->clock;
}

/* How many events a loss stands for; 0 if that is unknown. */
guint64 sv_event_get_loss_count (const SvEvent *self);
/* "12 events lost from kitchen: its buffer was full" */
void sv_event_append_loss_text (const SvEvent *self, GString *out);
