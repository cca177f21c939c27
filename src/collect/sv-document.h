/* A store and the collector that fills it. Any number of views may share one.
 *
 * "changed" is emitted in the main context that made the document, at most once a frame, when there is a
 * new snapshot, status or diagnostic. */
#pragma once

#include "sv-collector.h"
#include "sv-snapshot.h"

#define SV_TYPE_DOCUMENT (sv_document_get_type ())
G_DECLARE_FINAL_TYPE (SvDocument, sv_document, SV, DOCUMENT, GObject)

SvDocument *sv_document_new (SvTimeUnit unit);
SvCollector *sv_document_get_collector (SvDocument *self);
/* The latest that was published. Never waits for the ingest thread. */
SvSnapshot *sv_document_get_snapshot (SvDocument *self);
/* The collector's status as it was when that snapshot was taken. */
SvCollectorStatus sv_document_get_status (SvDocument *self);
/* Waits until the files are read, and returns all that they held. */
SvSnapshot *sv_document_wait (SvDocument *self);
/* Stops listening, waits for what the clients still send, and returns all that there is then. Files and
 * pipes are read on. For a worker thread, which holds a reference meanwhile. */
SvSnapshot *sv_document_drain (SvDocument *self);
/* Drops every event. Listening and following go on. */
void sv_document_clear (SvDocument *self);

/* Whether there are events from sockets or pipes that no saved file holds. */
gboolean sv_document_has_unsaved_events (SvDocument *self);
void sv_document_mark_saved (SvDocument *self, SvSnapshot *saved);
