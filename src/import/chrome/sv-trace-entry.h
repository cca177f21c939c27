/* Splits one entry of Trace Event JSON into its keys, in a single pass. */
#pragma once

#include "sv-json-scan.h"

typedef enum {
  SV_TRACE_PH,
  SV_TRACE_TS,
  SV_TRACE_DUR,
  SV_TRACE_PID,
  SV_TRACE_TID,
  SV_TRACE_NAME,
  SV_TRACE_CAT,
  SV_TRACE_ARGS,
  SV_TRACE_ID,
  SV_TRACE_ID2,
  SV_TRACE_SCOPE,
  SV_TRACE_BIND_ID,
  SV_TRACE_FLOW_IN,
  SV_TRACE_FLOW_OUT,
  SV_N_TRACE_KEYS
} SvTraceKey;

typedef struct _SvTraceShapes SvTraceShapes;

/* Reused from entry to entry. Its texts point into the input or into its own buffers. */
typedef struct {
  guint32 present; /* a bit for each key; null counts as absent */
  SvText values[SV_N_TRACE_KEYS];
  guint8 saw[SV_N_TRACE_KEYS];
  GString *extras; /* the other members, as SvEvent has them */
  GString *scratch[SV_N_TRACE_KEYS];
  SvTraceShapes *shapes;
} SvTraceEntry;

void sv_trace_entry_init (SvTraceEntry *self);
void sv_trace_entry_clear (SvTraceEntry *self);
/* @at is the opening brace of padded input. Returns the position after the entry, or NULL. */
const char *sv_trace_entry_parse (SvTraceEntry *self, SvJsonScan *scan, const char *at);
SvText sv_trace_entry_tidy (SvTraceEntry *self, SvTraceKey key, gboolean as_text);

static inline gboolean
sv_trace_entry_has (const SvTraceEntry *self, SvTraceKey key)
{
  return (self->present >> key & 1) != 0;
}

/* The value as compact JSON, or absent. */
static inline SvText
sv_trace_entry_get_json (SvTraceEntry *self, SvTraceKey key)
{
  if (!sv_trace_entry_has (self, key))
    return (SvText){ 0 };
  return self->saw[key] & SV_JSON_SAW_SPACE ? sv_trace_entry_tidy (self, key, FALSE) : self->values[key];
}

/* A string's text, or any other value as compact JSON. Empty if the key is absent. */
static inline SvText
sv_trace_entry_get_text (SvTraceEntry *self, SvTraceKey key)
{
  SvText value = self->values[key];

  if (!sv_trace_entry_has (self, key))
    return (SvText){ "", 0 };
  if (self->saw[key] & (SV_JSON_SAW_SPACE | SV_JSON_SAW_ESCAPE))
    return sv_trace_entry_tidy (self, key, TRUE);
  return value.data[0] == '"' ? (SvText){ value.data + 1, value.len - 2 } : value;
}
