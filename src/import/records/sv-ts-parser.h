/* Turns one source's spellings of ts into nanoseconds, remembering its unit and clock. */
#pragma once

#include "sv-reader.h"

typedef struct {
  SvTimeUnit unit; /* as the source declared it, or as guessed */
  SvClock clock;   /* SV_CLOCK_NONE until it is known */
  gint64 last_ts;  /* the place of a record that has no ts; the caller keeps it up */
  SvLastDate last_date;
} SvTsParser;

#define SV_TS_PARSER_INIT                                                                                    \
  {                                                                                                          \
    SV_UNIT_UNKNOWN, SV_CLOCK_NONE, G_MININT64                                                               \
  }

/* Either text may be absent. Returns NULL, or what is wrong. */
const char *sv_ts_parser_declare (SvTsParser *self, SvText unit, SvText clock);
/* Sets the time of @event from @ts, and reports any guess at @line. Returns NULL, or what is wrong. */
const char *sv_ts_parser_read (SvTsParser *self, const SvReaderContext *context, guint64 line, SvText ts,
                               SvEvent *event);
