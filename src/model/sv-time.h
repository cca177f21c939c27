/* Timestamps and durations as integer nanoseconds: reading them exactly, and writing them for people. */
#pragma once

#include "sv-text.h"

#define SV_NS_PER_SECOND G_GINT64_CONSTANT (1000000000)

typedef enum {
  SV_UNIT_UNKNOWN,
  SV_UNIT_NS,
  SV_UNIT_US,
  SV_UNIT_MS,
  SV_UNIT_S,
} SvTimeUnit;

typedef enum {
  SV_TIME_EXACT,
  SV_TIME_ROUNDED, /* a fraction of a nanosecond was dropped */
  SV_TIME_NO_ZONE, /* a date with no zone, taken as UTC */
  SV_TIME_TOO_LARGE,
  SV_TIME_MALFORMED,
} SvTimeResult;

static inline gboolean
sv_time_result_is_usable (SvTimeResult result)
{
  return result < SV_TIME_TOO_LARGE;
}

SvTimeUnit sv_time_unit_from_name (SvText name);
/* The value of --ts-unit, which may be NULL. */
gboolean sv_time_unit_parse_option (const char *text, SvTimeUnit *unit, GError **error);
const char *sv_time_unit_describe (SvTimeUnit unit);

/* A decimal number of @unit, with an optional fraction and exponent. */
SvTimeResult sv_time_parse_number (SvText text, SvTimeUnit unit, gint64 *ns);
SvTimeResult sv_time_parse_rfc3339 (SvText text, gint64 *ns);

/* The dates of a trace mostly differ from the one before only in their seconds. Start with zeros. */
typedef struct {
  gsize len;
  char minute[17];
  guint n_decimals, zone_shift;
  guint64 zone;
  gint64 minute_start;
} SvLastDate;

/* sv_time_parse_rfc3339() has read @text as @ns, exactly. */
void sv_last_date_set (SvLastDate *self, SvText text, gint64 ns);
/* Reads @text as that function would, if only the digits of its seconds differ from the last. */
gboolean sv_last_date_read_alike (const SvLastDate *self, SvText text, gint64 *ns);

/* Whether @ns is a date in 2000-2100. */
gboolean sv_time_is_plausible_date (gint64 ns);
/* The unit in which @number is such a date, if there is one. */
SvTimeUnit sv_time_guess_unit (SvText number);

gint64 sv_time_now (void);
/* Saturates, since timestamps may be any 64-bit values. */
gint64 sv_time_difference (gint64 later, gint64 earlier);

/* Saturates at the same two ends, which are those of a time that can be read. */
static inline gint64
sv_time_add (gint64 ts, gint64 interval)
{
  if (__builtin_add_overflow (ts, interval, &ts))
    return interval < 0 ? -G_MAXINT64 : G_MAXINT64;
  return MAX (ts, -G_MAXINT64);
}

/* "12.400113" */
void sv_time_append_seconds (GString *out, gint64 ns, guint decimals);
/* "84 µs", "1.16 ms", "2 h 5 min" */
void sv_time_append_duration (GString *out, gint64 ns);
/* "12:00:12.404105", in local time */
void sv_time_append_clock (GString *out, gint64 ns, guint decimals);
/* "2026-01-31T12:00:12.404105000Z" */
void sv_time_append_rfc3339 (GString *out, gint64 ns);
