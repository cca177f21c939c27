#include "sv-et-shortcut.h"

#include "sv-erlang-item.h"
#include "sv-term-plain.h"
#include "sv-time.h"

/* With the tuple around them, such contents cannot be nested too deep. */
#define MAX_CONTENTS_SIZE ((gsize) 2 * (SV_TERM_MAX_DEPTH - 1))

SV_ALWAYS_INLINE void
advance (SvText *rest, gsize len)
{
  *rest = (SvText){ rest->data + len, rest->len - len };
}

SV_ALWAYS_INLINE gboolean
take_tuple_head (SvText *rest, char size)
{
  if (rest->len < 2 || rest->data[0] != SV_TAG_SMALL_TUPLE || rest->data[1] != size)
    return FALSE;
  advance (rest, 2);
  return TRUE;
}

SV_ALWAYS_INLINE gboolean
take_count (SvText *rest, gint64 limit, gint64 *value)
{
  if (rest->len < 5 || (rest->data[0] != SV_TAG_BYTE && rest->data[0] != SV_TAG_INTEGER))
    return FALSE;
  *value = rest->data[0] == SV_TAG_BYTE ? (guchar) rest->data[1] : sv_term_read_number (rest->data + 1, 4);
  advance (rest, rest->data[0] == SV_TAG_BYTE ? 2 : 5);
  return *value <= limit;
}

SV_ALWAYS_INLINE gboolean
take_stamp (SvText *rest, gint64 *ts)
{
  const gint64 million = 1000000, last_megasecond = 9000;
  gint64 mega, seconds, micro;

  if (!take_tuple_head (rest, 3) || !take_count (rest, last_megasecond, &mega) ||
      !take_count (rest, million, &seconds) || !take_count (rest, million, &micro))
    return FALSE;
  *ts = ((mega * million + seconds) * million + micro) * 1000;
  return TRUE;
}

/* Where the first term ends, or NULL. Most names are atoms or pids. */
SV_ALWAYS_INLINE const char *
find_end (SvText rest)
{
  SvText atom;

  if (rest.len > 1 + SV_TERM_PID_FIELDS_SIZE && rest.data[0] == SV_TAG_PID) {
    atom = sv_term_get_atom ((SvText){ rest.data + 1, rest.len - 1 - SV_TERM_PID_FIELDS_SIZE });
    return atom.data != NULL ? atom.data + atom.len + SV_TERM_PID_FIELDS_SIZE : NULL;
  }
  atom = sv_term_get_atom (rest);
  return atom.data != NULL ? atom.data + atom.len : sv_term_skip (rest.data, rest.data + rest.len);
}

SV_ALWAYS_INLINE gboolean
take_name (SvText *rest, SvText *name)
{
  const char *end = find_end (*rest);

  if (end == NULL || end - rest->data > SV_SAFE_ACTOR_SIZE)
    return FALSE;
  *name = sv_text_between (rest->data, end);
  advance (rest, name->len);
  return TRUE;
}

gboolean
sv_et_shortcut_read (SvText item, GString *scratch, SvEtReport *report)
{
  gint64 detail, collected;

  if (item.len == 0 || (guchar) item.data[0] != SV_TERM_VERSION_BYTE)
    return FALSE;
  advance (&item, 1);
  report->tuple = item;
  if (!take_tuple_head (&item, 8) || !sv_term_is_atom (item, "event"))
    return FALSE;
  advance (&item, sv_term_get_atom (item).data + strlen ("event") - item.data);

  if (!take_count (&item, SV_MAX_DETAIL, &detail) || !take_stamp (&item, &report->ts) ||
      !take_stamp (&item, &collected) || !take_name (&item, &report->from) ||
      !take_name (&item, &report->to) || !take_name (&item, &report->label) ||
      !sv_time_is_plausible_date (report->ts) || item.len > MAX_CONTENTS_SIZE ||
      sv_erlang_item_may_be_raw_trace (item))
    return FALSE;
  report->detail = detail;
  report->contents = item;

  scratch->len = 0;
  if (!sv_term_print_plain (g_string_append_c (scratch, '"'), item, G_MAXSIZE, TRUE)) {
    report->printed = (SvText){ 0 };
    return sv_term_check (item) == NULL;
  }
  g_string_append_c (scratch, '"');
  report->printed = (SvText){ scratch->str, scratch->len };
  return TRUE;
}
