/* Turns the events of a view into spans, for a format to write. */
#pragma once

#include "sv-export.h"

/* The numbers are OTLP's. */
typedef enum {
  SV_ROLE_INTERNAL = 1,
  SV_ROLE_SERVER,
  SV_ROLE_CLIENT,
  SV_ROLE_PRODUCER,
  SV_ROLE_CONSUMER,
} SvSpanRole;

typedef struct {
  gint64 ts;
  SvText name, contents;
} SvMadeAction;

/* Times are since 1970. Everything is borrowed until the writer returns. */
typedef struct {
  char trace[33], id[17], parent[17]; /* hexadecimal; a root's parent is empty */
  SvSpanRole role;
  SvText service, name, scope;
  SvText peer; /* the other end, if it has no span */
  gint64 start, end;
  gboolean has_failed;
  SvText message;
  SvText attributes, resource; /* JSON objects; the resource may be absent */
  SvText links;                /* a JSON array, or absent */
  const GArray *actions;       /* SvMadeAction */
} SvMadeSpan;

typedef void (*SvSpanWriteFunc) (const SvMadeSpan *span, gpointer data);

gboolean sv_make_spans (SvExport *export, SvOutput *output, SvSpanWriteFunc write, gpointer data,
                        GError **error);
/* "CLIENT" */
const char *sv_span_role_get_name (SvSpanRole role);
/* Whether @text is @n_digits lower-case hexadecimal digits, and not all zeros. */
gboolean sv_is_hex_id (SvText text, gsize n_digits);
