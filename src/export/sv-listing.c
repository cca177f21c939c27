#include "sv-listing.h"

#include "sv-caption.h"
#include "sv-json.h"
#include "sv-pass.h"
#include "sv-term-style.h"

#define ROWS_PER_PIECE 2048
/* A piece that has this much text waits for its turn, and then writes as it goes. */
#define MAX_HELD_SIZE ((gsize) 1024 * 1024)
/* A reader such as head may want no more, and should not wait until a capture file is checked ahead. */
#define N_FIRST_ROWS (4 * ROWS_PER_PIECE)

void
sv_listing_append_header (const SvListing *self, GString *out)
{
  if (self->format == SV_LISTING_CSV)
    g_string_append (out, "index,ts,kind,detail,from,to,label,contents,id,parent,thread,cat,tag,pair,source");
  if (self->format == SV_LISTING_CSV)
    g_string_append (out, self->has_folds ? ",fold_count,fold_events,fold_ns\n" : "\n");
}

/* A spreadsheet would run such a cell as a formula. One that looks guarded already is guarded again, so that
 * reading it back can always drop one apostrophe. */
static gboolean
looks_like_formula (SvText text)
{
  gsize at = 0;

  while (at < text.len && (text.data[at] == '\'' || g_ascii_isspace (text.data[at])))
    at++;
  return at < text.len && strchr ("=+-@", text.data[at]) != NULL;
}

void
sv_listing_append_cell (GString *out, SvText text, gboolean is_number)
{
  gboolean needs_quotes;

  if (text.len == 0)
    return;
  /* Readers drop the spaces around a bare cell. */
  needs_quotes = text.data[0] == ' ' || text.data[text.len - 1] == ' ';
  /* Semicolons and tabs separate cells in some locales. */
  for (gsize i = 0; i < text.len && !needs_quotes; i++)
    needs_quotes = strchr (",;\t\"\n", text.data[i]) != NULL;
  g_string_append (out, needs_quotes ? "\"" : "");
  if (!is_number && looks_like_formula (text))
    g_string_append_c (out, '\'');
  for (const char *at = text.data, *end = at + text.len; at < end;) {
    const char *start = at;
    gunichar c = sv_text_next_char (&at);

    if (c == '"')
      g_string_append (out, "\"\"");
    else if (c == '\n' || c == '\t' || (c >= ' ' && c < 0x7F))
      g_string_append_c (out, *start);
    else
      sv_text_append_display (out, sv_text_between (start, at), 1);
  }
  g_string_append (out, needs_quotes ? "\"" : "");
}

static void
append_cell (GString *out, SvText text, gboolean is_number)
{
  sv_listing_append_cell (g_string_append_c (out, ','), text, is_number);
}

static void
append_csv (GString *out, const SvRow *row, const SvEvent *event)
{
  const SvText names[] = { event->id, event->parent, event->thread, event->cat, event->tag };
  g_autoptr (GString) contents = g_string_new (NULL);

  sv_append_int (out, (gint64) row->id);
  g_string_append_c (out, ',');
  if (event->clock != SV_CLOCK_NONE)
    sv_append_int (out, event->ts);
  g_string_append_printf (out, ",%s,%u", sv_kind_get_name (event->kind), event->detail);
  append_cell (out, event->from, FALSE);
  append_cell (out, event->to, FALSE);
  append_cell (out, event->label, FALSE);
  /* JSON that starts with a minus sign can only be a number. */
  sv_json_append_printable (contents, event->contents);
  append_cell (out, sv_text (contents->str), TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    append_cell (out, names[i], FALSE);
  g_string_append_c (out, ',');
  if (row->partner != SV_NO_EVENT)
    sv_append_int (out, (gint64) row->partner);
  append_cell (out, sv_text (event->source->name), FALSE);
}

static void
append_fold_cells (GString *out, const SvRow *row)
{
  if (row->fold == NULL) {
    g_string_append (out, ",,,");
    return;
  }
  g_string_append_printf (out, ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",", MAX (row->fold->n_repeats, 1),
                          row->fold->n_rows);
  if (row->elapsed >= 0)
    sv_append_int (out, row->elapsed);
}

/* Adds a member to the record that @out ends with. */
static void
append_fold_member (GString *out, const SvRow *row)
{
  g_string_append_printf (g_string_truncate (out, out->len - strlen ("}\n")),
                          ",\"sv_fold\":{\"count\":%" G_GUINT64_FORMAT ",\"events\":%" G_GUINT64_FORMAT
                          ",\"last\":%" G_GUINT64_FORMAT,
                          MAX (row->fold->n_repeats, 1), row->fold->n_rows, row->fold->last);
  if (row->elapsed >= 0)
    sv_append_int (g_string_append (out, ",\"total_ns\":"), row->elapsed);
  g_string_append (out, "}}\n");
}

static void
append_field (GString *out, const char *before, SvText text)
{
  if (text.len > 0)
    sv_text_append_display (g_string_append (out, before), text, G_MAXSIZE);
}

static void
append_text (SvListing *self, GString *out, const SvRows *rows, const SvRow *row, const SvEvent *event)
{
  const SvSnapshot *snapshot = sv_rows_get_snapshot (rows);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_append_printf (out, "%6" G_GUINT64_FORMAT, row->id);
  if (sv_snapshot_get_time_range (snapshot).is_known) {
    sv_time_axis_append (self->axis, text, snapshot, row->id, self->previous);
    g_string_append_printf (
        out, "  %*s%s",
        MAX ((int) sv_time_axis_get_max_chars (self->axis, snapshot) - (int) g_utf8_strlen (text->str, -1),
             0),
        "", text->str);
  }
  g_string_append_printf (
      out, "  %-9s %3u", sv_row_is_repeats (row) ? "repeats" : sv_kind_get_name (event->kind), event->detail);
  if (event->kind == SV_KIND_LOSS || sv_row_is_repeats (row)) {
    sv_row_append_words (row, &(SvRowEnds){ 0 }, rows, g_string_truncate (text, 0));
    append_field (out, "  ", sv_text (text->str));
  } else {
    append_field (out, "  ", event->from);
    if (row->from_actor != row->to_actor)
      append_field (out, " -> ", event->to);
    append_field (out, "  ", event->label);
    if (event->term.data != NULL && event->contents.data != NULL)
      sv_event_append_contents (event, g_string_append (out, "  "), G_MAXSIZE);
    else if (event->contents.data != NULL)
      sv_json_append_printable (g_string_append (out, "  "), event->contents);
    if (row->fold != NULL || row->elapsed >= 0) {
      sv_row_append_remark (row, rows, g_string_append (out, "  ("));
      g_string_append_c (out, ')');
    }
  }
  g_string_append_c (out, '\n');
}

void
sv_listing_append_row (SvListing *self, GString *out, const SvRows *rows, const SvRow *row)
{
  SvEvent event = row->event;

  if (row->from_lane != SV_NO_LANE)
    event.from = sv_text (sv_lanes_get (sv_rows_get_lanes (rows), row->from_lane)->name);
  if (row->to_lane != SV_NO_LANE)
    event.to = sv_text (sv_lanes_get (sv_rows_get_lanes (rows), row->to_lane)->name);

  if (self->format == SV_LISTING_JSONL) {
    self->writer.omit_numbers |= sv_rows_get_count (rows) < sv_rows_count_showable (rows);
    sv_record_writer_append (&self->writer, out, &event, row->id, row->partner);
    if (row->fold != NULL)
      append_fold_member (out, row);
  } else if (self->format == SV_LISTING_CSV) {
    append_csv (out, row, &event);
    if (self->has_folds)
      append_fold_cells (out, row);
    g_string_append_c (out, '\n');
  } else {
    append_text (self, out, rows, row, &event);
  }
  self->previous = row->id;
}

typedef struct {
  SvListing *self; /* as the pieces so far have left it; for the one that has the turn */
  SvOutput *output;
  const SvRows *rows;
  guint64 first_row, end_row;
  GError **error;
  struct {
    SvListing listing;
    GString *held; /* NULL before its first piece */
  } workers[SV_MAX_WORKERS];
} Writing;

/* Stops at @end_row, or once @out has @max_size. */
static void
append_rows (SvListing *self, GString *out, SvRowIter *iter, guint64 end_row, gsize max_size)
{
  SvRow row;

  while (iter->next_row < end_row && out->len < max_size && sv_row_iter_next (iter, &row)) {
    sv_time_axis_apply (self->axis, &row);
    sv_listing_append_row (self, out, iter->rows, &row);
  }
}

static gboolean
write_directly (SvListing *self, SvOutput *output, SvRowIter *iter, guint64 end_row, GError **error)
{
  GString *out = sv_output_get_buffer (output);

  while (iter->next_row < end_row) {
    append_rows (self, out, iter, end_row, out->len + 1);
    if (!sv_output_drain (output, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_piece (SvPiece *piece, gpointer data)
{
  Writing *writing = data;
  guint64 first_row = writing->first_row + (guint64) piece->number * ROWS_PER_PIECE;
  guint64 end_row = MIN (first_row + ROWS_PER_PIECE, writing->end_row);
  SvListing listing = writing->workers[piece->worker].listing;
  GString *held = writing->workers[piece->worker].held;
  gboolean had_declared = listing.writer.declared_other_clock, is_written = TRUE;
  SvRowIter iter = { writing->rows, first_row };

  held = writing->workers[piece->worker].held =
      held != NULL ? g_string_truncate (held, 0) : g_string_new (NULL);
  listing.previous = sv_row_set_get_event (sv_rows_get_set (writing->rows), first_row - 1);
  append_rows (&listing, held, &iter, end_row, MAX_HELD_SIZE);
  if (!sv_piece_wait_for_turn (piece))
    return FALSE;
  /* An earlier piece has declared a clock since, which changes these records. */
  if (had_declared != writing->self->writer.declared_other_clock) {
    iter = (SvRowIter){ writing->rows, first_row };
  } else {
    *writing->self = listing;
    is_written = sv_output_write (writing->output, held->str, held->len, writing->error);
  }
  is_written = is_written && write_directly (writing->self, writing->output, &iter, end_row, writing->error);
  writing->workers[piece->worker].listing = *writing->self;
  return is_written;
}

gboolean
sv_listing_write_rows (SvListing *self, SvOutput *output, const SvRows *rows, guint64 first_row,
                       GError **error)
{
  guint64 end_row = sv_rows_get_count (rows);
  SvRowIter iter = { rows, first_row };
  gboolean is_written;
  Writing writing;
  guint n_workers;

  if (!write_directly (self, output, &iter, MIN (first_row + N_FIRST_ROWS, end_row), error))
    return FALSE;
  n_workers = sv_pass_prepare (sv_rows_get_snapshot (rows), sv_rows_get_spec (rows)->order,
                               end_row - iter.next_row, NULL);
  if (n_workers == 1)
    return write_directly (self, output, &iter, end_row, error);
  writing = (Writing){ self, output, rows, iter.next_row, end_row, error };
  for (guint i = 0; i < n_workers; i++)
    writing.workers[i].listing = *self;
  is_written = sv_parallel_run ((guint) ((end_row - iter.next_row + ROWS_PER_PIECE - 1) / ROWS_PER_PIECE),
                                n_workers, write_piece, &writing);
  for (guint i = 0; i < n_workers; i++)
    if (writing.workers[i].held != NULL)
      g_string_free (writing.workers[i].held, TRUE);
  return is_written;
}
