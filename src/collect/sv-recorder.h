/* A destination that appends events to a JSON Lines file and keeps none in memory. It reports them safe
 * only once they are written. */
#pragma once

#include "sv-collector.h"

typedef struct _SvRecorder SvRecorder;

/* @path may be "-". @on_failure is called in the default main context if writing fails. */
SvRecorder *sv_recorder_new (const char *path, gboolean overwrite, GSourceFunc on_failure, gpointer data,
                             GError **error);
SvDestination *sv_recorder_get_destination (SvRecorder *self);
/* Call after the collector has stopped. Frees @self. */
gboolean sv_recorder_finish (SvRecorder *self, guint64 *n_written, GError **error);
