#include "sv-ts-parser.h"

const char *
sv_ts_parser_declare (SvTsParser *self, SvText unit_name, SvText clock_name)
{
  SvTimeUnit unit = unit_name.data != NULL ? sv_time_unit_from_name (unit_name) : self->unit;
  SvClock clock = self->clock;

  if (unit_name.data != NULL && unit == SV_UNIT_UNKNOWN)
    return "the time unit must be s, ms, us or ns";
  if (clock_name.data != NULL && !sv_clock_from_name (clock_name, &clock))
    return "the clock must be wall, monotonic or relative";
  self->unit = unit == SV_UNIT_UNKNOWN && clock_name.data != NULL ? SV_UNIT_NS : unit;
  if (clock != SV_CLOCK_ARRIVAL)
    self->clock = clock;
  return NULL;
}

static SvTimeResult
read_number (SvTsParser *self, const SvReaderContext *context, guint64 line, SvText ts, gint64 *ns)
{
  SvTimeUnit unit = self->unit != SV_UNIT_UNKNOWN ? self->unit : context->options.unit;
  SvTimeUnit guess = unit == SV_UNIT_UNKNOWN ? sv_time_guess_unit (ts) : SV_UNIT_UNKNOWN;
  SvTimeResult result;

  if (unit == SV_UNIT_UNKNOWN)
    unit = MAX (guess, SV_UNIT_NS);
  result = sv_time_parse_number (ts, unit, ns);
  if (!sv_time_result_is_usable (result))
    return result;

  self->unit = unit;
  if (self->clock == SV_CLOCK_NONE)
    self->clock = sv_time_is_plausible_date (*ns) ? SV_CLOCK_WALL : SV_CLOCK_RELATIVE;
  if (guess > SV_UNIT_NS)
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_TIME_UNIT_GUESSED, 1, context->name, line,
                           "reading \"ts\" as %s since 1970, which makes the first one a date; "
                           "--ts-unit says otherwise",
                           sv_time_unit_describe (unit));
  if (result == SV_TIME_ROUNDED)
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_TIME_ROUNDED, 1, context->name, line,
                           "\"ts\" is read as %s, and its fraction of a nanosecond is dropped; "
                           "--ts-unit sets the unit",
                           sv_time_unit_describe (unit));
  return result;
}

G_GNUC_NO_INLINE static const char *
read_any_spelling (SvTsParser *self, const SvReaderContext *context, guint64 line, SvText ts, SvEvent *event)
{
  SvTimeResult result = read_number (self, context, line, ts, &event->ts);

  event->clock = self->clock;
  if (result == SV_TIME_MALFORMED) {
    result = sv_time_parse_rfc3339 (ts, &event->ts);
    event->clock = SV_CLOCK_WALL;
    if (result == SV_TIME_EXACT)
      sv_last_date_set (&self->last_date, ts, event->ts);
  }
  if (result == SV_TIME_MALFORMED)
    return "\"ts\" must be a number, or RFC 3339 text such as 2026-01-31T12:00:00.5Z";
  if (result == SV_TIME_TOO_LARGE)
    return "\"ts\" is too large for 64 bits of nanoseconds; check its unit";
  if (result == SV_TIME_NO_ZONE)
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_TIME_ZONE_GUESSED, 1, context->name, line,
                           "\"ts\" names no time zone, and is read as UTC");
  return NULL;
}

const char *
sv_ts_parser_read (SvTsParser *self, const SvReaderContext *context, guint64 line, SvText ts, SvEvent *event)
{
  if (sv_last_date_read_alike (&self->last_date, ts, &event->ts))
    event->clock = SV_CLOCK_WALL;
  else if (self->unit != SV_UNIT_UNKNOWN && self->clock != SV_CLOCK_NONE &&
           sv_time_parse_number (ts, self->unit, &event->ts) == SV_TIME_EXACT)
    event->clock = self->clock;
  else
    return read_any_spelling (self, context, line, ts, event);
  return NULL;
}
