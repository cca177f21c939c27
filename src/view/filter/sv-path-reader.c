#include "sv-path-reader.h"

#include "sv-json.h"

/* A cell holds 0, or a value's number, or this plus the place in the event's JSON of a value that has none.
 */
#define CELL_IS_PLACE 0x8000

G_STATIC_ASSERT (SV_N_VALUE_NUMBERS <= CELL_IS_PLACE);

/* A column keeps one JSON value as it is. Any other starts with this, whose first byte starts no JSON. The
 * records of a term's style follow it, and then the data. */
typedef struct {
  guint8 type, is_elixir;
  guint16 records_size;
} Head;

struct _SvPathReader {
  const SvPath *path;
  const SvTable *table; /* as recorded */
  GString *scratch, *encoded;
  guint64 n_parsed;

  SvPathColumn *column; /* may be NULL */
  /* What it has fetched from the column, which takes a lock: cells by chunk, and the values that it has met,
   * with their numbers there. */
  _Atomic guint16 **cells;
  SvNames *met;
  guint n_met;
  guint64 n_missed; /* JSON values that got no number */
  guint16 numbers[SV_PATH_COLUMN_MAX_VALUES];

  guint number;
  SvValue value; /* if it has no number */
  SvText json;   /* that it lies in */
  SvEvent payload;
  /* The run of a capture file that it has located last. Without a limit, it cannot be skimmed. */
  struct {
    guint64 number; /* from 1 */
    const guint32 *places;
    const char *bytes, *limit; /* from the first place on */
  } run;
};

gboolean
sv_path_needs_parsing (const SvPath *path)
{
  return (path->field == SV_FIELD_CONTENTS || path->field == SV_FIELD_EXTRA) && path->steps->len > 0;
}

SvPathReader *
sv_path_reader_new (const SvPath *path, const SvSnapshot *snapshot)
{
  SvPathReader *self = g_new0 (SvPathReader, 1);

  self->path = path;
  self->table = sv_snapshot_get_table (sv_snapshot_get_recorded (snapshot));
  self->scratch = g_string_new (NULL);
  self->encoded = g_string_new (NULL);
  self->column = sv_path_column_acquire (snapshot, path);
  self->cells = g_new0 (_Atomic guint16 *, sv_snapshot_get_n_events (snapshot) / SV_CHUNK_SIZE + 1);
  self->met = sv_names_new (SV_PATH_COLUMN_MAX_VALUES);
  return self;
}

void
sv_path_reader_free (SvPathReader *self)
{
  sv_names_free (self->met);
  g_free (self->cells);
  g_clear_pointer (&self->column, sv_path_column_release);
  g_string_free (self->encoded, TRUE);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

static SvText
encode (SvValue value, GString *out)
{
  Head head = { (guint8) value.type, (guint8) value.style.is_elixir, (guint16) value.style.records.len };

  out->len = 0;
  sv_text_append (out, (SvText){ (const char *) &head, sizeof head });
  sv_text_append (out, value.style.records);
  sv_text_append (out, value.data);
  return (SvText){ out->str, out->len };
}

G_GNUC_NO_INLINE static SvValue
decode (SvText kept)
{
  const char *records = kept.data + sizeof (Head);
  Head head;

  if (kept.data[0] >= ' ')
    return (SvValue){ SV_VALUE_JSON, kept };
  memcpy (&head, kept.data, sizeof head);
  if (head.type == SV_VALUE_ABSENT)
    return (SvValue){ SV_VALUE_ABSENT };
  return (
      SvValue){ head.type, sv_text_between (records + head.records_size, kept.data + kept.len),
                .style = { head.is_elixir, { head.records_size > 0 ? records : NULL, head.records_size } } };
}

static guint
number_value (SvPathReader *self)
{
  const SvValue *value = &self->value;
  SvText kept;
  guint32 met;

  /* Where nearly all values differ, as ids do, looking them up is wasted. */
  if (value->data.len + value->style.records.len > SV_PATH_COLUMN_MAX_VALUE_SIZE ||
      value->direct.data != NULL ||
      (value->type == SV_VALUE_JSON && self->n_missed > self->n_parsed / 4 * 3 + SV_PATH_COLUMN_MAX_VALUES))
    return SV_UNNUMBERED_VALUE;
  kept = value->type == SV_VALUE_JSON ? value->data : encode (*value, self->encoded);
  if ((met = sv_names_intern (self->met, kept)) == SV_NO_NAME)
    return SV_UNNUMBERED_VALUE;
  if (met == self->n_met)
    self->numbers[self->n_met++] = (guint16) sv_path_column_intern (self->column, kept);
  return self->numbers[met];
}

/* Sets the fields that a path reads, and clears no others, which would cost as much as reading these. Returns
 * FALSE if a capture file is damaged there. */
static inline gboolean
read_payload (SvPathReader *self, SvEventId event)
{
  SvEvent *payload = &self->payload;

  payload->kind = SV_KIND_MESSAGE;
  payload->contents = payload->extras = payload->term = (SvText){ 0 };
  sv_chunk_get_payload (sv_table_get_chunk (self->table, event), sv_chunk_slot (event), payload);
  self->json = self->path->field == SV_FIELD_EXTRA ? payload->extras : payload->contents;
  return payload->kind != SV_KIND_LOSS;
}

G_GNUC_NO_INLINE static void
locate_run (SvPathReader *self, SvEventId event)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, event);
  guint slot = sv_chunk_slot (event) / SV_RUN_SIZE * SV_RUN_SIZE;

  self->run.number = (event - 1) / SV_RUN_SIZE + 1;
  self->run.places = chunk->payload + slot;
  self->run.limit = NULL;
  self->run.bytes = chunk->payloads->locate (chunk->payloads, chunk->payload, slot,
                                             &(guint){ slot + SV_RUN_SIZE }, &self->run.limit);
}

/* Finds the JSON in bytes that only a checksum vouches for. Checking all the text of a run would cost more
 * than the rest of a question. */
static inline gboolean
skim_payload (SvPathReader *self, SvEventId event)
{
  if (self->table->capture == NULL)
    return FALSE;
  if (self->run.number != (event - 1) / SV_RUN_SIZE + 1)
    locate_run (self, event);
  return self->run.limit != NULL &&
         sv_payload_find_json (
             sv_text_between (self->run.bytes +
                                  (self->run.places[(event - 1) % SV_RUN_SIZE] - self->run.places[0]),
                              self->run.limit),
             self->path->field == SV_FIELD_EXTRA, &self->json);
}

static inline gboolean
skim_value (SvPathReader *self, SvEventId event)
{
  SvText found;

  if (!skim_payload (self, event) || !sv_path_follow_plain_keys (self->path, self->json, &found) ||
      (found.data != NULL && !sv_json_is_plain_scalar (found)))
    return FALSE;
  self->value = (SvValue){ found.data != NULL ? SV_VALUE_JSON : SV_VALUE_ABSENT, found };
  return TRUE;
}

/* Returns what the event's cell should hold. */
SV_INLINES_CALLEES static guint
parse (SvPathReader *self, SvEventId event)
{
  gboolean is_sound = TRUE;
  guint number;
  gsize place;

  self->n_parsed++;
  if (!skim_value (self, event)) {
    is_sound = read_payload (self, event);
    self->value = sv_path_get_values (self->path, &self->payload, self->scratch);
  }
  /* Each reader must meet the damage, so that the first in order reports it. */
  if (self->column == NULL || !is_sound)
    return 0;
  if ((number = number_value (self)) != SV_UNNUMBERED_VALUE || self->value.type != SV_VALUE_JSON)
    return number;
  self->n_missed++;
  place = (gsize) (self->value.data.data - self->json.data);
  return place < CELL_IS_PLACE ? CELL_IS_PLACE + (guint) place : 0;
}

static void
read_at_place (SvPathReader *self, SvEventId event, guint place)
{
  if (!skim_payload (self, event))
    read_payload (self, event);
  self->value =
      (SvValue){ SV_VALUE_JSON,
                 sv_json_get_first_value ((SvText){ self->json.data + place, self->json.len - place }) };
}

guint
sv_path_reader_read (SvPathReader *self, SvEventId event)
{
  _Atomic guint16 **cells = &self->cells[(event - 1) / SV_CHUNK_SIZE];
  guint cell;

  if (G_UNLIKELY (self->column == NULL))
    return self->number = parse (self, event);
  if (G_UNLIKELY (*cells == NULL))
    *cells = sv_path_column_get_cells (self->column, event);
  cell = atomic_load_explicit (&(*cells)[sv_chunk_slot (event)], memory_order_acquire);
  if (cell >= CELL_IS_PLACE)
    read_at_place (self, event, cell - CELL_IS_PLACE);
  else if (cell == 0 && (cell = parse (self, event)) != 0)
    atomic_store_explicit (&(*cells)[sv_chunk_slot (event)], (guint16) cell, memory_order_release);
  return self->number = cell < CELL_IS_PLACE ? cell : SV_UNNUMBERED_VALUE;
}

const SvValue *
sv_path_reader_get_value (SvPathReader *self)
{
  if (self->number != SV_UNNUMBERED_VALUE)
    self->value = decode (sv_path_column_get_value (self->column, self->number));
  return &self->value;
}

guint64
sv_path_reader_count_parsed (const SvPathReader *self)
{
  return self->n_parsed;
}
