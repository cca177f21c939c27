#include "sv-caption.h"

SvRowForm
sv_row_get_form (const SvRow *row)
{
  if (row->event.kind == SV_KIND_LOSS)
    return SV_FORM_LOSS;
  if (row->from_lane == row->to_lane)
    return SV_FORM_ACTION;
  return row->from_lane == SV_NO_LANE || row->to_lane == SV_NO_LANE ? SV_FORM_STUB : SV_FORM_ARROW;
}

guint32
sv_row_get_only_lane (const SvRow *row)
{
  return row->from_lane != SV_NO_LANE ? row->from_lane : row->to_lane;
}

static void
append_part (GString *out, const char *before, SvText text, gsize max_bytes)
{
  g_string_append (out, before);
  if (text.len > max_bytes)
    text.len = (gsize) (g_utf8_find_prev_char (text.data, text.data + max_bytes) - text.data);
  sv_text_append (out, text);
}

static gboolean
is_merged (const SvLanes *lanes, guint32 lane)
{
  return lane != SV_NO_LANE && sv_lanes_get (lanes, lane)->n_merged > 0;
}

gboolean
sv_row_append_caption (const SvRow *row, const SvLanes *lanes, gsize max_bytes, GString *out)
{
  const SvEvent *event = &row->event;
  const char *space = event->label.len > 0 ? " " : "";

  if (event->kind == SV_KIND_LOSS) {
    sv_event_append_loss_text (event, out);
    return FALSE;
  }
  append_part (out, "", event->label, max_bytes);
  if (is_merged (lanes, row->from_lane) || is_merged (lanes, row->to_lane)) {
    g_string_append (out, space);
    append_part (out, "(", event->from, max_bytes);
    if (row->from_actor != row->to_actor)
      append_part (out, " → ", event->to, max_bytes);
    g_string_append_c (out, ')');
  } else if (row->to_lane == SV_NO_LANE) {
    append_part (g_string_append (out, space), "→ ", event->to, max_bytes);
  } else if (row->from_lane == SV_NO_LANE) {
    append_part (g_string_append (out, space), "← ", event->from, max_bytes);
  } else {
    return FALSE;
  }
  return TRUE;
}
