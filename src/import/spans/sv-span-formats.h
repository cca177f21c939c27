/* Distributed traces. docs/distributed.md describes how spans become events. */
#pragma once

#include "sv-span-pool.h"

extern const SvFormat sv_format_otlp;
extern const SvFormat sv_format_jaeger;
extern const SvFormat sv_format_zipkin;

typedef struct {
  guint64 n_taken, n_rejected;
} SvSpanTally;

/* Adds the spans of one whole OTLP document to @pool. If any are rejected, @reason says why. */
SvSpanTally sv_otlp_read (SvSpanPool *pool, const SvReaderContext *context, SvSource *source, SvText document,
                          char **reason);

/* A trace may be spread over the files that are opened together, one for each service. So their spans wait in
 * the shared data of @context, until this is called after the last. */
void sv_span_formats_release_waiting (const SvReaderContext *context);
gboolean sv_span_formats_are_waiting (GData **shared);
