/* Distributed traces. docs/distributed.md describes how spans become events. */
#pragma once

#include "sv-span-pool.h"

extern const SvFormat sv_format_otlp;
extern const SvFormat sv_format_jaeger;
extern const SvFormat sv_format_zipkin;

typedef struct {
  guint64 n_taken, n_rejected;
} SvSpanTally;

/* Adds the spans of one whole OTLP document to @pool. Only the name and the diagnostics of @context count. */
SvSpanTally sv_otlp_read (SvSpanPool *pool, const SvReaderContext *context, SvText document);
