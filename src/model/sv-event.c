#include "sv-event.h"

#include "sv-json.h"

static const char *const kind_names[SV_N_KINDS] = {
  "message", "call", "return", "exception", "send", "receive", "spawn", "exit", "loss",
};
static const char *const clock_names[] = { "wall", "arrival", "monotonic", "relative", "none" };

const char *
sv_kind_get_name (SvKind kind)
{
  return kind_names[kind];
}

gboolean
sv_kind_from_name (SvText name, SvKind *kind)
{
#pragma GCC unroll 16
  for (SvKind known = 0; known < SV_N_KINDS; known++) {
    if (sv_text_is (name, kind_names[known])) {
      *kind = known;
      return TRUE;
    }
  }
  for (*kind = 0; *kind < SV_N_KINDS; (*kind)++)
    if (sv_text_is_caseless (name, kind_names[*kind]))
      return TRUE;
  return FALSE;
}

const char *
sv_clock_get_name (SvClock clock)
{
  return clock_names[clock];
}

gboolean
sv_clock_from_name (SvText name, SvClock *clock)
{
  for (*clock = 0; *clock < SV_CLOCK_NONE; (*clock)++)
    if (sv_text_is_caseless (name, clock_names[*clock]))
      return TRUE;
  return FALSE;
}

guint64
sv_event_get_loss_count (const SvEvent *self)
{
  guint64 count;

  return sv_text_to_uint (sv_json_unquote (sv_json_get (self->contents, "count")), &count) ? count : 0;
}

void
sv_event_append_loss_text (const SvEvent *self, GString *out)
{
  guint64 count = sv_event_get_loss_count (self);
  SvText reason = sv_json_get (self->contents, "reason");

  if (count > 0) {
    sv_append_counted (out, count, "event");
    g_string_append (out, " lost from ");
  } else {
    g_string_append (out, "Events may be lost from ");
  }
  sv_text_append (out, self->from);
  if (reason.data != NULL) {
    g_string_append (out, ": ");
    sv_json_append_text (out, reason);
  } else if (self->label.len > 0) {
    g_string_append (out, ": ");
    sv_text_append (out, self->label);
  }
}
