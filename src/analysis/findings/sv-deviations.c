#include "sv-calls.h"
#include "sv-detectors.h"
#include "sv-large-arrays.h"
#include "sv-peer-table.h"

typedef struct {
  SvAnomalies *anomalies;
  guint8 *is_background; /* by step */
  gboolean tags_all;     /* the program tags nearly every event itself */
  guint32 *column_of;    /* by step, plus 1 */
  SvPeerCell *cells;
  GArray *columns;
} Builder;

/* A heartbeat that falls into an open call is taken for a part of it. It shows by lacking the tag that other
 * events have, or by also happening on its own. */
static void
find_background (Builder *self)
{
  const SvSteps *steps = self->anomalies->steps;
  const SvConversations *conversations = steps->conversations;
  g_autofree guint32 *n_alone = g_new0 (guint32, (gsize) steps->count + 1);
  guint64 n_tagged = 0, n_inferred = 0;

  for (guint32 number = 0; number <= conversations->count; number++) {
    SvEventList events = sv_steps_list (steps, number);
    gboolean is_tagged =
        number != SV_NO_CONVERSATION && sv_conversations_get (conversations, number)->tag != SV_NO_NAME;

    for (guint64 i = 0; i < events.count && (is_tagged || number == SV_NO_CONVERSATION || i == 0); i++) {
      n_tagged += is_tagged;
      n_inferred += is_tagged && (conversations->cells[events.ids[i]] & SV_MEMBER_IS_INFERRED);
      n_alone[sv_steps_find (steps, events.ids[i])] += !is_tagged;
    }
  }
  self->tags_all = n_inferred * 5 < n_tagged;
  for (guint32 step = 1; step <= steps->count; step++)
    self->is_background[step] = (guint64) n_alone[step] * 10 >= sv_steps_get (steps, step)->count;
}

static inline gboolean
counts (const Builder *self, SvEventId event, guint32 step, gboolean is_tagged)
{
  return !(self->anomalies->steps->conversations->cells[event] & SV_MEMBER_IS_INFERRED) ||
         !(self->is_background[step] || (is_tagged && self->tags_all));
}

static inline guint32
find_condition (const Builder *self, SvEventId event, const SvPeerRow *row)
{
  const SvAnomalies *anomalies = self->anomalies;
  SvEventId parent = sv_snapshot_get_link (anomalies->snapshot, event, SV_LINK_PARENT);
  guint32 column = self->column_of[sv_steps_find (anomalies->steps, parent)];

  return column != 0 ? column - 1 : row->count > 0 ? row->cells[0].column : SV_NO_COLUMN;
}

static void
fill_row (Builder *self, SvPeerRow *row, SvPeerCell *cells)
{
  const SvAnomalies *anomalies = self->anomalies;
  SvEventList events = sv_steps_list (anomalies->steps, row->conversation);
  gboolean is_tagged =
      sv_conversations_get (anomalies->steps->conversations, row->conversation)->tag != SV_NO_NAME;

  for (guint64 i = 0; i < events.count; i++) {
    SvEventId event = events.ids[i];
    guint32 step = sv_steps_find (anomalies->steps, event), source, condition;
    SvPeerColumn *column =
        &g_array_index (self->columns, SvPeerColumn, self->column_of[step] - (self->column_of[step] != 0));

    if ((self->column_of[step] != 0 && column->last_row == row->conversation) ||
        !counts (self, event, step, is_tagged))
      continue;
    source = sv_table_get_source (anomalies->table, event);
    condition = find_condition (self, event, row);
    if (self->column_of[step] == 0) {
      g_array_append_vals (self->columns, &(SvPeerColumn){ step, .condition = condition, .source = source },
                           1);
      self->column_of[step] = self->columns->len;
      column = &g_array_index (self->columns, SvPeerColumn, self->columns->len - 1);
    }
    column->n_rows++;
    column->sum_of_places += row->count;
    column->last_row = row->conversation;
    column->condition = column->condition == condition ? condition : SV_NO_COLUMN;
    column->source = column->source == source ? source : G_MAXUINT32;
    cells[row->count++] = (SvPeerCell){ event, self->column_of[step] - 1 };
  }
}

static void
examine_group (Builder *self, const SvPeerGroup *group)
{
  SvAnomalies *anomalies = self->anomalies;
  sv_autofree_large SvPeerRow *rows = sv_new_large (SvPeerRow, group->count);
  SvPeerTable table = { group, .rows = rows };
  SvPeerCell *cells = self->cells;

  for (guint32 i = 0; i < group->count && !sv_should_stop (anomalies->cancellable, i); i++) {
    SvPeerRow *row = &rows[table.n_rows];

    *row = (SvPeerRow){ group->members[i], 0, cells };
    fill_row (self, row, cells);
    cells += row->count;
    table.n_rows += row->count > 0;
  }
  table.n_columns = self->columns->len;
  table.columns = &g_array_index (self->columns, SvPeerColumn, 0);
  if (table.n_rows >= SV_MIN_PEERS && table.n_columns > 1) {
    sv_peer_table_find_rare_steps (&table, anomalies);
    sv_peer_table_find_missing_steps (&table, anomalies);
    sv_peer_table_find_rare_orders (&table, anomalies);
  }
  for (guint32 i = 0; i < table.n_columns; i++)
    self->column_of[table.columns[i].step] = 0;
  g_array_set_size (self->columns, 0);
}

void
sv_detect_deviations (SvAnomalies *anomalies)
{
  const SvSteps *steps = anomalies->steps;
  g_autofree guint8 *is_background = g_new0 (guint8, (gsize) steps->count + 1);
  g_autofree guint32 *column_of = g_new0 (guint32, (gsize) steps->count + 1);
  g_autoptr (GArray) columns = g_array_sized_new (FALSE, FALSE, sizeof (SvPeerColumn), 1);
  Builder self = { anomalies, is_background, .column_of = column_of, .columns = columns };
  guint64 max_cells = 0;

  for (guint32 i = 0; i < anomalies->peers->n_groups; i++) {
    const SvPeerGroup *group = &anomalies->peers->groups[i];
    guint64 n_cells = 0;

    for (guint32 member = 0; group->count >= SV_MIN_PEERS && member < group->count; member++)
      n_cells += sv_steps_list (steps, group->members[member]).count;
    max_cells = MAX (max_cells, n_cells);
  }
  if (max_cells == 0)
    return;
  self.cells = sv_new_large (SvPeerCell, max_cells);
  find_background (&self);
  for (guint32 i = 0; i < anomalies->peers->n_groups && !g_cancellable_is_cancelled (anomalies->cancellable);
       i++)
    if (anomalies->peers->groups[i].count >= SV_MIN_PEERS)
      examine_group (&self, &anomalies->peers->groups[i]);
  sv_free_large (self.cells);
}
