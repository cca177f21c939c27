/* Runs bytes through the importer, and keeps all that comes out. */
#pragma once

#include "sv-importer.h"
#include "trace.h"

typedef struct {
  SvSink sink;
  SvReaderContext context; /* may be changed before the first bytes */
  SvImporter *importer;
  Trace *trace;
  GError *error;
  char *block;
} Reading;

Reading *reading_new (SvTransport transport);
void reading_free (Reading *self);
void reading_feed (Reading *self, const char *bytes, gsize len);
void reading_finish (Reading *self);
/* In pieces of random sizes up to @max_piece, or whole if that is 0. */
Reading *read_bytes (SvTransport transport, const GString *bytes, guint max_piece);
/* Also checks that the text reads the same a byte at a time. */
Reading *read_file (const char *text);

/* @actors lists each event's "from", and @reports each report as "name:line", with spaces between. */
void assert_reading (const Reading *self, const char *actors, const char *reports);
void assert_message_has (const Reading *self, const char *part);
/* The same events, reports and error. Times of arrival are left out. */
void assert_same_reading (const Reading *a, const Reading *b);

GString *write_records (const Trace *trace);
GString *to_gzip (const GString *bytes);
GString *to_charset (const char *text, const char *charset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reading, reading_free)
