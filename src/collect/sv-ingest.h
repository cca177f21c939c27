/* What the inputs on the ingest thread share. */
#pragma once

#include "sv-budget.h"
#include "sv-held-inputs.h"
#include "sv-loss-detector.h"

#include <glib-unix.h>

#define SV_READ_SIZE (256 * 1024)

typedef struct _SvIngest SvIngest;

struct _SvIngest {
  GMainContext *context;
  SvSources *sources;
  SvDiagnostics *diagnostics;
  SvLossDetector *loss_detector;
  SvReaderOptions options;
  GData *shared; /* see SvReaderContext */
  SvHeldInputs held_inputs;
  char *block;              /* SV_READ_SIZE bytes of scratch space, and SV_READ_PADDING */
  gboolean is_loading_file; /* from the start of such a turn until its flush */
  /* Inputs call this after each turn. @is_live says that the events exist nowhere else. Returns whether
   * everything so far is safe, and may be acknowledged. */
  gboolean (*flush) (SvIngest *self, gboolean is_live);
  /* Whether further events would be left out. */
  gboolean (*is_full) (SvIngest *self);
  SvBudget budget;
};

static inline SvReaderContext
sv_ingest_make_reader_context (SvIngest *self, SvTransport transport, SvSink *sink)
{
  return (SvReaderContext){ .transport = transport,
                            .options = self->options,
                            .sources = self->sources,
                            .diagnostics = self->diagnostics,
                            .sink = sink,
                            .shared = &self->shared,
                            .held_inputs = &self->held_inputs,
                            .padded_block = { self->block, SV_READ_SIZE } };
}

/* Attaches @source, and returns it for sv_ingest_clear_source(). */
static inline GSource *
sv_ingest_attach (SvIngest *self, GSource *source, GSourceFunc callback, gpointer data)
{
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  /* Nothing here recurses, but GLib would guard against it with three system calls a turn. */
  g_source_set_can_recurse (source, TRUE);
  g_source_set_callback (source, callback, data, NULL);
  g_source_attach (source, self->context);
  return source;
}

static inline void
sv_ingest_clear_source (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

/* Keeps *@watch attached for as long as there is a backlog. */
static inline void
sv_ingest_watch_backlog (SvIngest *self, SvBacklog backlog, GSource **watch, GUnixFDSourceFunc callback,
                         gpointer data)
{
  if (backlog.fd < 0)
    sv_ingest_clear_source (watch);
  else if (*watch == NULL)
    *watch =
        sv_ingest_attach (self, g_unix_fd_source_new (backlog.fd, G_IO_IN), G_SOURCE_FUNC (callback), data);
}
