#include "sv-record.h"

#include "sv-json.h"
#include "sv-own-keys.h"

#define MAX_KEY_SIZE 16
#define MAX_LEAD_SIZE 16
#define N_LEADS 32
#define SPARE_SCRATCH_SIZE 1024
#define KEY(name)                                                                                            \
  {                                                                                                          \
#name, sizeof #name - 1                                                                                  \
  }

static const SvText keys[SV_N_KEYS] = {
  KEY (ts),       KEY (detail),   KEY (from),       KEY (to),        KEY (label),     KEY (contents),
  KEY (kind),     KEY (id),       KEY (parent),     KEY (thread),    KEY (cat),       KEY (tag),
  KEY (sv_seq),   KEY (sv_clock), KEY (sv_unit),    KEY (sv_source), KEY (sv_absent), KEY (sv_term),
  KEY (sv_bytes), KEY (sv_hello), KEY (sv_goodbye), KEY (sv_titles),
};

/* What leads up to a value: the brace or the comma, the key and the colon, with any spaces. A program spells
 * each in one way, so one comparison checks all of it and tells the key. */
typedef struct Lead {
  _Alignas(MAX_LEAD_SIZE) char bytes[MAX_LEAD_SIZE];
  gsize len;
  struct Lead *next; /* the one that followed it last time, which is tried first */
  SvKey key;         /* SV_N_KEYS for an unknown one */
  guint32 bit;       /* 0 for an unknown one */
  gsize name_start, name_len;
} Lead;

/* A member with an unknown key. */
typedef struct {
  SvText name, value;
  SvJsonSaw saw;
} Extra;

struct _SvRecordMemory {
  Lead leads[N_LEADS];
  guint n_leads;
  Lead before_first, unlearnt;
  Extra *extras;
  gsize n_extras, extras_capacity;
  GString *unwrapped;
};

void
sv_record_init (SvRecord *self)
{
  SvRecordMemory *memory = g_aligned_alloc0 (1, sizeof *memory, _Alignof(SvRecordMemory));

  memory->before_first.next = memory->unlearnt.next = &memory->before_first;
  memory->before_first.len = MAX_LEAD_SIZE + 1; /* which nothing matches */
  memory->unwrapped = g_string_new (NULL);
  *self = (SvRecord){ .memory = memory };
}

void
sv_record_clear (SvRecord *self)
{
  g_string_free (self->memory->unwrapped, TRUE);
  g_free (self->memory->extras);
  g_aligned_free (self->memory);
  g_free (self->scratch);
}

const char *
sv_key_get_name (SvKey key)
{
  return keys[key].data;
}

/* Returns SV_N_KEYS for an unknown key. */
static SvKey
identify_key (SvText name)
{
  char unescaped[MAX_KEY_SIZE * 6];
  SvKey key = 0;

  if (name.len > sizeof unescaped)
    return SV_N_KEYS;
  if (memchr (name.data, '\\', name.len) != NULL)
    name = (SvText){ unescaped, sv_json_unescape (name, unescaped) };
  while (key < SV_N_KEYS &&
         (name.len != keys[key].len || g_ascii_strncasecmp (name.data, keys[key].data, name.len) != 0))
    key++;
  return key;
}

/* Checks the lead from the brace or the comma @at. It is kept if it is short, in ASCII and on one line, as
 * then a match leaves nothing for @scan to note. One that the input cuts off may lack its last space. */
G_GNUC_NO_INLINE static Lead *
learn_lead (SvRecordMemory *memory, SvJsonScan *scan, const char *at, Lead *previous)
{
  SvJsonSaw saw_before = scan->saw;
  guint n_newlines = scan->n_newlines;
  Lead *lead = &memory->unlearnt;
  const char *value;
  SvText name;

  scan->saw = 0;
  if ((value = sv_json_scan_key (scan, sv_json_scan_space (scan, at + 1), &name)) == NULL)
    return NULL;
  if (value - at <= MAX_LEAD_SIZE && *value != '\0' && (scan->saw & SV_JSON_SAW_NON_ASCII) == 0 &&
      scan->n_newlines == n_newlines) {
    /* Once all are taken, the oldest gives way. */
    lead = &memory->leads[memory->n_leads++ % N_LEADS];
    memcpy (lead->bytes, at, MAX_LEAD_SIZE);
    lead->next = &memory->before_first;
    previous->next = lead;
  }
  scan->saw |= saw_before;
  lead->len = (gsize) (value - at);
  lead->key = identify_key (sv_json_unquote (name));
  lead->bit = lead->key != SV_N_KEYS ? SV_KEY_BIT (lead->key) : 0;
  lead->name_start = (gsize) (name.data - at);
  lead->name_len = name.len;
  return lead;
}

SV_ALWAYS_INLINE gboolean
is_lead_at (const char *at, const Lead *lead)
{
  return sv_json_starts_alike (at, lead->bytes, lead->len);
}

SV_ALWAYS_INLINE Lead *
find_lead (SvRecordMemory *memory, SvJsonScan *scan, const char *at, Lead *previous)
{
  for (Lead *lead = memory->leads, *end = lead + MIN (memory->n_leads, N_LEADS); lead < end; lead++)
    if (is_lead_at (at, lead))
      return previous->next = lead;
  return learn_lead (memory, scan, at, previous);
}

SV_ALWAYS_INLINE SvText
get_name (const Lead *lead, const char *at)
{
  return (SvText){ at + lead->name_start, lead->name_len };
}

SV_ALWAYS_INLINE void
keep_extra (SvRecordMemory *memory, Extra extra)
{
  if (G_UNLIKELY (memory->n_extras == memory->extras_capacity))
    memory->extras = g_renew (Extra, memory->extras, memory->extras_capacity = 2 * memory->n_extras + 8);
  memory->extras[memory->n_extras++] = extra;
}

/* Takes the member whose lead is @at, whatever its value. */
SV_ALWAYS_INLINE const char *
take_member (SvRecord *self, SvJsonScan *scan, const char *at, const Lead *lead)
{
  const char *start = sv_json_scan_space (scan, at + lead->len), *end;
  SvJsonSaw saw_before = scan->saw, saw;

  scan->saw = 0;
  if ((end = sv_json_scan_value (scan, start, SV_JSON_MAX_DEPTH - 1)) == NULL)
    return NULL;
  saw = scan->saw;
  scan->saw |= saw_before;
  if (lead->bit == 0) {
    keep_extra (self->memory, (Extra){ get_name (lead, at), sv_text_between (start, end), saw });
  } else if (*start != 'n' || lead->key == SV_KEY_CONTENTS) {
    if (G_UNLIKELY (self->present & lead->bit)) {
      self->repeated_key = keys[lead->key].data;
      self->escaped &= ~lead->bit;
      self->spaced &= ~lead->bit;
    }
    self->present |= lead->bit;
    self->values[lead->key] = sv_text_between (start, end);
    if (saw & SV_JSON_SAW_ESCAPE)
      self->escaped |= lead->bit;
    if (saw & SV_JSON_SAW_SPACE)
      self->spaced |= lead->bit;
  }
  return end;
}

SV_ALWAYS_INLINE const char *
parse_members (SvRecord *self, SvJsonScan *scan, const char *at)
{
  SvRecordMemory *memory = self->memory;
  Lead *previous = &memory->before_first, *lead = previous->next;
  guint32 absent = G_MAXUINT32;

  self->present = self->escaped = self->spaced = 0;
  self->repeated_key = NULL;
  memory->n_extras = 0;
  if (G_UNLIKELY (!is_lead_at (at, lead))) {
    SvJsonScan ahead = *scan;

    if (*sv_json_scan_space (&ahead, at + 1) == '}')
      return sv_json_scan_space (scan, at + 1) + 1;
    lead = find_lead (memory, scan, at, previous);
  }
  while (G_LIKELY (lead != NULL)) {
    const char *start = at + lead->len, *end = start;

    if (G_LIKELY (absent & lead->bit) && sv_json_skip_plain_value (&end)) {
      absent ^= lead->bit;
      self->values[lead->key] = sv_text_between (start, end);
      at = end;
    } else if (lead->bit == 0 && sv_json_skip_plain_value (&end)) {
      keep_extra (memory, (Extra){ get_name (lead, at), sv_text_between (start, end) });
      at = end;
    } else {
      self->present = ~absent;
      if ((at = take_member (self, scan, at, lead)) == NULL)
        return NULL;
      absent = ~self->present;
    }
    previous = lead;
    lead = lead->next;
    if (G_LIKELY (*at == ',' && is_lead_at (at, lead)))
      continue;
    if (*(at = sv_json_scan_space (scan, at)) == '}') {
      self->present = ~absent;
      return at + 1;
    }
    if (*at != ',')
      return sv_json_scan_fail (scan, at, "expected ',' or '}'");
    lead = find_lead (memory, scan, at, previous);
  }
  return NULL;
}

/* A listing's line begins with its index and then has these keys, in this order and even where they are at
 * their defaults. */
static gboolean
is_from_listing (const SvRecord *self, const char *start)
{
  static const SvKey listed[] = { SV_KEY_KIND, SV_KEY_DETAIL, SV_KEY_FROM, SV_KEY_TO, SV_KEY_LABEL };

  if (strncmp (sv_json_scan_space (&(SvJsonScan){ 0 }, start + 1), "\"index\"", strlen ("\"index\"")) != 0)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (listed); i++)
    if (!sv_record_has (self, listed[i]) ||
        (i > 0 && self->values[listed[i]].data < self->values[listed[i - 1]].data))
      return FALSE;
  return TRUE;
}

static inline gsize
compact (SvText value, gboolean has_escapes, char *out)
{
  return has_escapes ? sv_json_compact (value, out) : sv_json_compact_unescaped (value, out);
}

static SvText
use_scratch (SvRecord *self, gsize len)
{
  self->scratch_used += len;
  return (SvText){ self->scratch + self->scratch_used - len, len };
}

G_GNUC_NO_INLINE static SvText
unwrap_extras (SvRecord *self, SvText extras)
{
  GString *unwrapped = g_string_truncate (self->memory->unwrapped, 0);

  sv_text_append (unwrapped, extras);
  sv_own_keys_unwrap (unwrapped);
  return (SvText){ unwrapped->len > 0 ? memcpy (self->scratch + self->scratch_used - extras.len,
                                                unwrapped->str, unwrapped->len)
                                      : NULL,
                   unwrapped->len };
}

/* @start is the record's brace. */
static SvText
join_extras (SvRecord *self, const char *start)
{
  const Extra *first = self->memory->extras, *end = first + self->memory->n_extras;
  char *begin = self->scratch + self->scratch_used, *out = begin;
  SvText extras;

  for (const Extra *extra = first; extra < end; extra++) {
    out = sv_json_copy_padded (out, extra->name);
    *out++ = ':';
    if (extra->saw & SV_JSON_SAW_SPACE)
      out += compact (extra->value, extra->saw & SV_JSON_SAW_ESCAPE, out);
    else
      out = sv_json_copy_padded (out, extra->value);
    *out++ = ',';
  }
  extras = use_scratch (self, (gsize) (out - 1 - begin));
  return G_UNLIKELY (first->name.data[1] == 'i') && is_from_listing (self, start)
             ? unwrap_extras (self, extras)
             : extras;
}

/* No value grows when it is unescaped or compacted, so the record's size is room for all. */
static inline gboolean
has_room (const SvRecord *self, gsize size)
{
  return self->scratch_used + size + SV_RECORD_PADDING <= self->scratch_size;
}

static inline void
make_room (SvRecord *self, gsize size)
{
  self->scratch_used = 0;
  if (G_UNLIKELY (!has_room (self, size))) {
    g_free (self->scratch);
    self->scratch_size = size + SPARE_SCRATCH_SIZE;
    self->scratch = g_malloc (self->scratch_size);
  }
}

const char *
sv_record_parse (SvRecord *self, SvJsonScan *scan, const char *at)
{
  const char *end = parse_members (self, scan, at);

  if (end == NULL)
    return NULL;
  make_room (self, (gsize) (end - at));
  self->extras = self->memory->n_extras > 0 ? join_extras (self, at) : (SvText){ 0 };
  return end;
}

const char *
sv_record_parse_next (SvRecord *self, SvJsonScan *scan, const char *at)
{
  const char *end = parse_members (self, scan, at);

  if (G_UNLIKELY (end == NULL || !has_room (self, (gsize) (end - at))))
    return NULL;
  self->extras = self->memory->n_extras > 0 ? join_extras (self, at) : (SvText){ 0 };
  return end;
}

void
sv_record_reset (SvRecord *self, gsize size)
{
  self->present = self->escaped = self->spaced = 0;
  self->repeated_key = NULL;
  self->extras = (SvText){ 0 };
  make_room (self, size);
}

SvText
sv_record_compact (SvRecord *self, SvKey key)
{
  return use_scratch (self, compact (self->values[key], (self->escaped & SV_KEY_BIT (key)) != 0,
                                     self->scratch + self->scratch_used));
}

G_GNUC_NO_INLINE SvText
sv_record_unescape (SvRecord *self, SvKey key)
{
  return use_scratch (
      self, sv_json_unescape (sv_json_unquote (self->values[key]), self->scratch + self->scratch_used));
}
