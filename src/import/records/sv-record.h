/* Splits one JSON object into the keys that seqview knows, in a single pass, however it is spelt. */
#pragma once

#include "sv-json-compact.h"
#include "sv-json-scan.h"

/* In place of SV_JSON_PADDING. */
#define SV_RECORD_PADDING SV_JSON_COMPACTING_PADDING

typedef enum {
  SV_KEY_TS,
  SV_KEY_DETAIL,
  SV_KEY_FROM,
  SV_KEY_TO,
  SV_KEY_LABEL,
  SV_KEY_CONTENTS,
  SV_KEY_KIND,
  SV_KEY_ID,
  SV_KEY_PARENT,
  SV_KEY_THREAD,
  SV_KEY_CAT,
  SV_KEY_TAG,
  SV_KEY_SEQ,
  SV_KEY_CLOCK,
  SV_KEY_UNIT,
  SV_KEY_SOURCE,
  SV_KEY_ABSENT,
  SV_KEY_TERM,
  SV_KEY_BYTES,
  SV_KEY_HELLO,
  SV_KEY_GOODBYE,
  SV_KEY_TITLES,
  SV_N_KEYS
} SvKey;

#define SV_KEY_BIT(key) (1U << (key))

typedef struct _SvRecordMemory SvRecordMemory;

/* Reused from record to record. Its texts point into the input or into its own memory. */
typedef struct {
  /* A bit for each key. Null counts as absent, except in contents. */
  guint32 present;
  guint32 escaped, spaced; /* the values that may have escapes, and white space between tokens */
  SvText values[SV_N_KEYS];
  SvText extras; /* as in SvEvent */
  const char *repeated_key;

  SvRecordMemory *memory;
  char *scratch;
  gsize scratch_size, scratch_used;
} SvRecord;

void sv_record_init (SvRecord *self);
void sv_record_clear (SvRecord *self);
/* @at is the opening brace of padded input. Returns the position after the record, or NULL. */
const char *sv_record_parse (SvRecord *self, SvJsonScan *scan, const char *at);
/* The same, but the texts of the records before stay valid. So it also returns NULL where there is no room
 * beside them, which sv_record_reset() makes. */
const char *sv_record_parse_next (SvRecord *self, SvJsonScan *scan, const char *at);
/* Empties it, for a caller that sets values of up to @size bytes in all itself. They have no white space. */
void sv_record_reset (SvRecord *self, gsize size);
const char *sv_key_get_name (SvKey key);

static inline gboolean
sv_record_has (const SvRecord *self, SvKey key)
{
  return (self->present & SV_KEY_BIT (key)) != 0;
}

SvText sv_record_compact (SvRecord *self, SvKey key);
SvText sv_record_unescape (SvRecord *self, SvKey key);

/* The value as compact JSON, or absent. Call this or the next at most once for each key. */
SV_ALWAYS_INLINE SvText
sv_record_get_json (SvRecord *self, SvKey key)
{
  if (!sv_record_has (self, key))
    return (SvText){ 0 };
  return self->spaced & SV_KEY_BIT (key) ? sv_record_compact (self, key) : self->values[key];
}

/* A string's text, any other value as compact JSON, or absent. */
SV_ALWAYS_INLINE SvText
sv_record_get_text (SvRecord *self, SvKey key)
{
  SvText value = self->values[key];

  if (!sv_record_has (self, key))
    return (SvText){ 0 };
  if (value.data[0] != '"')
    return sv_record_get_json (self, key);
  if (G_UNLIKELY (self->escaped & SV_KEY_BIT (key)))
    return sv_record_unescape (self, key);
  return (SvText){ value.data + 1, value.len - 2 };
}
